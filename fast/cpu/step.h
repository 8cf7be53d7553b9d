#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "truestep/fast/stepper.h"
#include "truestep/rules/subject.h"

namespace truestep::fast::cpu {

struct Target;

/// How a step is run. No choice here changes any bit of the result.
struct Execution {
  std::string target{};  ///< one of targets(), or empty for the first
  int threads = 0;       ///< the most to use; 0 takes OpenMP's default
};

/// The instruction sets that this machine can run, fastest first. The last is "scalar".
std::vector<std::string> targets();

class Stepper : public fast::Stepper {
 public:
  explicit Stepper(Rule rule, std::uint64_t seed = 0, const Execution& execution = {});

  /// Steps every tensor in place. Throws InputError or Unsupported before it writes anything.
  /// It allocates only for a list that is larger than any before.
  void step(std::span<const Buffers> tensors, const Step& step);

  /// AdaGrad-Scalar's step in two halves, for a norm that spans several calls or processes.
  /// This gives each tensor's |g|^2, and writes no array. The result lasts until the next call.
  std::span<const double> squared_norms(std::span<const Buffers> tensors, const Step& step);
  /// This adds `squared_norms[j]` to tensor j's v, whatever the rule's norm_scope, and steps.
  void step(std::span<const Buffers> tensors, const Step& step,
            std::span<const double> squared_norms);

 private:
  Plan plan_on_the_host(std::span<const Buffers> tensors, const Step& step);
  Plan plan_with_a_norm(std::span<const Buffers> tensors, const Step& step);
  void sum_each_tensor(const Plan& plan);
  void add_norms(const Plan& plan, std::span<const double> squared_norms);
  void update_all(const Plan& plan);

  const Target* target_;
  int threads_;
  std::vector<double> block_sums_, tensor_sums_;
};

std::unique_ptr<Subject> make_subject(const Execution& execution = {});

}  // namespace truestep::fast::cpu
