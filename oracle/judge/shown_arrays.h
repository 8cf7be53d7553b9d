#pragma once

#include "truestep/oracle/envelope/block.h"

namespace truestep::oracle {

/// The parameter, or one state array, as a judged block shows it after the step.
struct ShownArray {
  std::optional<Slot> slot;  ///< none for the parameter
  std::size_t size = 0;
  const double* before = nullptr;  ///< null if it was not taken from the trace
  const double* seen = nullptr;
  Range allowed;

  [[nodiscard]] bool is_outside(std::size_t i) const {
    return allowed.lo[i] <= allowed.hi[i] &&
           !(allowed.lo[i] <= seen[i] && seen[i] <= allowed.hi[i]);
  }
};

template <class Visit>
void for_each_shown(const Block& block, const Visit& visit) {
  visit(ShownArray{std::nullopt, block.size, block.x, block.new_x, block.allowed_x});
  for (const Slot slot : kSlots) {
    if (block.after[slot] == nullptr) continue;
    visit(ShownArray{slot, block.size, block.before[slot], block.after[slot], block.state[slot]});
  }
}

}  // namespace truestep::oracle
