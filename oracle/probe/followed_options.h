#pragma once

// What the options family shows of each option: that it is followed, ignored, or neither.

#include "truestep/oracle/probe/runs.h"

namespace truestep::oracle {

/// Adds runs for each option that the family's own would not have told from its absence, and marks
/// as not run the cases of an option that still does not show, or that the subject need not have.
void settle_options(Subject& subject, const ProbeContext& context, ProbeRuns& runs);

/// As many optional variations as go together, of those whose cases have passed.
std::vector<Variation> followed_options(const ProbeContext& context, const ProbeRuns& runs);

}  // namespace truestep::oracle
