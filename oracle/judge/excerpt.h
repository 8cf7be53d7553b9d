#pragma once

// Parts of a trace, as traces of their own in memory.

#include "truestep/oracle/judge/case.h"

namespace truestep::oracle {

/// A small part to fit settings on. Nothing if the rule needs whole tensors and those are large.
std::optional<Trace> sample_trace(const Case& data, const Rule& rule, std::size_t tensor);

/// What a failing trace is cut down to, as far as the rule and the state that is shown allow.
enum class Cut : std::uint8_t {
  step,     ///< one element at the step that fails, and any steps before that it depends on
  element,  ///< that element at every step
  tensor,   ///< its tensor, up to the step that fails
  nothing,
};

/// A part that still has this element outside. `steps_before` keeps that many earlier ones.
io::Arrays failing_part(const Case& data, const Rule& rule, const Position& position, Cut cut,
                        std::size_t steps_before = 0);

/// The same trace with its state hidden, if it has every step from the first.
std::optional<Trace> with_hidden_state(Trace trace);

}  // namespace truestep::oracle
