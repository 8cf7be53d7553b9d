#pragma once

#include <algorithm>

#include "support/dice.h"
#include "truestep/fast/host_array.h"
#include "truestep/fast/stepper.h"

namespace truestep::testing {

/// One tensor's arrays, with the state that a stepper asks for.
struct Held {
  Held(const fast::Stepper& stepper, const std::vector<double>& x, const std::vector<double>& g,
       Format format = Format::float32)
      : param(x, format), grad(g, format) {
    for (const Slot slot : kElementSlots) {
      const std::size_t size = is_scalar(stepper.rule().axes, slot) ? 1 : x.size();
      if (const auto kept = stepper.state_format(slot, format))
        state[slot] = fast::HostArray(std::vector<double>(size), *kept);
    }
  }

  fast::Buffers buffers() {
    fast::Buffers b{param.array(), grad.const_array()};
    for (const Slot slot : kElementSlots) b.state(slot) = state[slot].array();
    return b;
  }

  /// The parameter, and then the state.
  [[nodiscard]] std::vector<double> values() const {
    std::vector<double> all = param.values();
    for (const Slot slot : kElementSlots)
      std::ranges::copy(state[slot].values(), std::back_inserter(all));
    return all;
  }

  fast::HostArray param, grad;
  PerSlot<fast::HostArray> state;
};

inline std::vector<double> noise_of(std::size_t size, std::uint64_t seed) {
  Dice dice(seed);
  std::vector<double> values(size);
  for (double& value : values) value = dice.sized(-6, 1);
  return values;
}

}  // namespace truestep::testing
