#pragma once

// The part of a report that says what a run could and could not have seen.

#include "truestep/oracle/judge.h"

namespace truestep::oracle {

/// A report with no verdict yet, in which every element-step is unjudged.
Report overview(const Trace& trace, const Rule& rule, const Judge& judge);

/// What the rule has that the envelope does not cover, if anything.
std::optional<std::string> beyond_the_envelope(const Rule& rule);

/// The verdict where the envelope rejects the data: `fail`, unless there is advice on what to
/// declare.
void conclude_failing(Report& report, const std::optional<std::string>& advice);

/// Other tensors can carry the verdict, so a note names those that added little to it.
void note_unjudged_tensors(const Trace& trace, const Tally& tally, Report& report);

}  // namespace truestep::oracle
