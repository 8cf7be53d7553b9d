#pragma once

// The part of a report that says what a run could and could not have seen.

#include "truestep/oracle/judge/judge.h"
#include "truestep/oracle/report.h"

namespace truestep::oracle {

void name_the_rule(Report& report, const Rule& rule);
/// "torch.adamw", or "its formula", to stand in a sentence.
std::string name_of_the_rule(const Report& report);
/// That its dialect is untested, or that its formula has lines without effect.
void note_caveats(Report& report, const Rule& rule);

/// A report with no verdict yet, in which every element-step is unjudged.
Report overview(const Trace& trace, const Rule& rule, const Judge& judge);

/// Other tensors can carry the verdict, so a note also names those that added little to it.
void count_each_tensor(const Trace& trace, const Tally& tally, Report& report);

}  // namespace truestep::oracle
