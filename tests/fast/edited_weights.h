#pragma once

#include <gtest/gtest.h>

#include "fast/held.h"
#include "truestep/fast/cpu/step.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {

/// `step` takes a rule and one tensor's buffers. With a gradient of 0, the master that a step
/// leaves is the one that it started from.
template <class StepFunction>
void expect_edits_to_replace_their_masters(const StepFunction& step) {
  constexpr std::size_t size = 301;
  for (const Format format : {Format::bfloat16, Format::float16}) {
    for (const std::string rounding : {"", " rounding=stochastic"}) {
      const Rule rule = parse_rule("paper.sgd lr=0.01 master=float32" + rounding);
      Held held(fast::cpu::Stepper(rule), noise_of(size, 1), noise_of(size, 2), format);
      fast::HostArray master(held.param.values(), Format::float32);
      fast::Buffers buffers = held.buffers();
      buffers.master = master.array();
      step(rule, buffers);

      std::vector<double> expected = master.values();
      ASSERT_NE(expected, held.param.values());
      std::vector<double> edited = held.param.values();
      const double two_spacings = 4 * info(format).unit_roundoff;
      for (std::size_t i = 0; i < size; i += 3) edited[i] *= i % 2 == 0 ? -1 : 1 + two_spacings;
      held.param.assign(edited);
      edited = held.param.values();
      for (std::size_t i = 0; i < size; i += 3) expected[i] = edited[i];
      held.grad.assign(std::vector<double>(size));
      step(rule, buffers);
      EXPECT_EQ(master.values(), expected) << to_string(format) << rounding;
    }
  }
}

}  // namespace truestep::testing
