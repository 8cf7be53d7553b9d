#pragma once

// Profiles that only widen the envelope. Any slight fault fits them.

#include "truestep/oracle/diagnosis/judged_trace.h"

namespace truestep::oracle {

/// Those under which nothing is outside, each at its narrowest.
std::vector<Hypothesis> wider_profiles_that_fit(JudgedTraces traces);

/// The one that fits, if the data tell it from the others and from a slight fault of the formula.
std::optional<Hypothesis> told_widening(JudgedTraces traces);

/// A Kahan sum's residual is 0 until a step has left one, so it explains no error at step 1.
bool could_have_a_residual(const JudgedTrace* judged);

bool fit_a_kahan_sum(JudgedTraces traces);

}  // namespace truestep::oracle
