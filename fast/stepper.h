#pragma once

#include <optional>
#include <span>

#include "truestep/fast/buffers.h"
#include "truestep/fast/coefficients.h"
#include "truestep/fast/tensor_list.h"
#include "truestep/rules/rule.h"

namespace truestep::fast {

struct Step {
  std::int64_t t = 1;     ///< the first is 1
  double grad_scale = 1;  ///< the gradients are this many times too large
  bool skip = false;      ///< check everything, and write nothing
  /// Momentum was 0 in every earlier step, so PyTorch's SGD does not dampen this one.
  bool buffer_is_new = false;
};

/// What cpu::Stepper and cuda::Stepper share: a rule, whose settings may change between steps.
/// The arrays and the step count are the caller's, and are all that a checkpoint needs.
/// One thread at a time may use a stepper.
class Stepper {
 public:
  [[nodiscard]] const Rule& rule() const { return rule_; }

  /// The rule to check a run on such parameters against: it states how they are stored.
  [[nodiscard]] Rule rule_for(Format param) const;

  /// Throws InputError, and changes nothing, if the rule lacks the setting or it is out of range.
  void set(Setting setting, double value);

  /// The format of this state beside such a parameter, or nothing if the step can do without it at
  /// the present settings. State starts at zero, and v at the rule's initial_accumulator.
  [[nodiscard]] std::optional<Format> state_format(Slot slot, Format param) const;

 protected:
  /// Throws Unsupported if no kernel computes the rule. `seed` picks stochastic rounding's noise.
  Stepper(Rule rule, std::uint64_t seed);
  ~Stepper() = default;
  Stepper(const Stepper&) = default;
  Stepper(Stepper&&) = default;
  Stepper& operator=(const Stepper&) = default;
  Stepper& operator=(Stepper&&) = default;

  struct Plan {
    Recipe recipe;
    Coefficients<float> float32;  ///< each is filled in if some tensor needs it
    Coefficients<double> float64;
  };
  /// Makes every check of a step, and leaves its tensors in list(). `lr` stands for the rule's.
  Plan plan(std::span<const Buffers> tensors, const Step& step, std::optional<double> lr = {});

  [[nodiscard]] const TensorList& list() const { return list_; }

 private:
  Rule rule_;
  std::uint64_t seed_;
  PerSetting<bool> accepted_;
  TensorList list_;
};

}  // namespace truestep::fast
