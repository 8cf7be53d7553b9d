#pragma once

// Coq's record of one element's parameter and state.

#include "term.h"
#include "truestep/rules/slots.h"

namespace truestep::tracer {

/// As it starts, it is the record `e`.
struct Element {
  Term x = field("x_of", "e");
  PerSlot<Term> state;

  Element() {
    for (const Slot slot : kElementSlots) state[slot] = field(to_string(slot) + "_of", "e");
  }

  [[nodiscard]] Term term() const {
    std::vector<Term> fields{x};
    for (const Slot slot : kElementSlots) fields.push_back(state[slot]);
    return Term("Element", fields);
  }
};

}  // namespace truestep::tracer
