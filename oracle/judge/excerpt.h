#pragma once

// Parts of a trace, as traces of their own in memory.

#include "truestep/oracle/variants/rivals.h"

namespace truestep::oracle {

/// A small part to fit settings on. Nothing if the rule needs whole tensors and those are large.
std::optional<Trace> sample_trace(const Case& data, const Rule& rule, std::size_t tensor);

/// The least of the trace that still has this element outside: one element and one step, where the
/// rule and the state that is shown allow that. `steps_before` keeps that many earlier ones.
io::Arrays smallest_case(const Case& data, const Rule& rule, const Position& position,
                         std::size_t steps_before = 0);

/// The same trace with its state hidden, if it has every step from the first.
std::optional<Trace> with_hidden_state(Trace trace);

}  // namespace truestep::oracle
