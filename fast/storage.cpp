#include "truestep/fast/storage.h"

#include <algorithm>

#include "truestep/rules/state.h"

namespace truestep::fast {
namespace {

bool has_16_bits(Format format) { return info(format).bytes == 2; }

bool has_16_bit_state(const Rule& rule, Format param) {
  return std::ranges::any_of(kElementSlots, [&](Slot slot) {
    return keeps(rule.axes, slot) && has_16_bits(state_format_of(rule, slot, param));
  });
}

}  // namespace

// float16 has no range for squares. A norm's sum is one number, whose error no mean takes out.
// A centered variance is a difference, which 8 bits cannot resolve.
Format default_state_format(const Axes& axes, Format param) {
  const bool needs_float32 = param == Format::float16 || axes.accumulator == Accumulator::norm ||
                             axes.accumulator == Accumulator::centered;
  return has_16_bits(param) && needs_float32 ? Format::float32 : param;
}

bool draws_noise(const Rule& rule, Format param) {
  return (has_16_bits(param) && rounds_params_at_random(rule.profile)) ||
         (rounds_state_at_random(rule.profile) && has_16_bit_state(rule, param));
}

Rule with_storage_stated(Rule rule, Format param) {
  Profile& profile = rule.profile;
  const bool state_is_noisy = rounds_state_at_random(profile) && has_16_bit_state(rule, param);
  if (const Format format = default_state_format(rule.axes, param); format != param) {
    for (std::optional<Format>& state : profile.state.values) state = state.value_or(format);
  }
  if (has_16_bits(param) && rounds_params_at_random(profile)) {
    profile.rounding = Rounding::stochastic;
  } else if (state_is_noisy && profile.rounding != Rounding::stochastic) {
    profile.state_rounding = Rounding::stochastic;
  }
  return rule;
}

}  // namespace truestep::fast
