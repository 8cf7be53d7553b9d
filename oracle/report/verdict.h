#pragma once

// The grounds for a verdict that `check` and `probe` have in common.

#include "truestep/oracle/report.h"

namespace truestep::oracle {

/// What the rule has that the envelope does not cover, if anything.
std::optional<std::string> beyond_the_envelope(const Rule& rule);

/// The verdict where the envelope rejects the data: `fail`, unless there is advice on what to
/// declare.
void conclude_failing(Report& report, const std::optional<std::string>& advice);

/// "7 of 12 element-steps cannot be judged"
std::string unjudged_share(const Report& report);

/// The required rivals that the data allow, as a list in words. A pass needs it to be empty.
std::string standing_rivals(const Report& report);

}  // namespace truestep::oracle
