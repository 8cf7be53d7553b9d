#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "truestep/fast/buffers.h"
#include "truestep/rules/subject.h"

namespace truestep::fast::cpu {

/// How a step is run. No choice here changes any bit of the result.
struct Execution {
  std::string target;  ///< one of targets(), or empty for the first
  int threads = 0;     ///< 0 takes OpenMP's default
};

/// The instruction sets that this machine can run, fastest first. The last is "scalar".
std::vector<std::string> targets();

/// Takes step number t (the first is 1) of the rule on every tensor, in place. State starts at
/// zero, and v at the rule's initial_accumulator. Throws InputError or Unsupported before it
/// writes anything.
void step(const Rule& rule, const Settings& settings, std::int64_t t,
          std::span<const Buffers<float>> tensors, const Execution& execution = {});
void step(const Rule& rule, const Settings& settings, std::int64_t t,
          std::span<const Buffers<double>> tensors, const Execution& execution = {});

std::unique_ptr<Subject> make_subject(const Execution& execution = {});

}  // namespace truestep::fast::cpu
