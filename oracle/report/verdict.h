#pragma once

// From grounds to a verdict, and the words for those that `check` and `probe` have in common.

#include "truestep/oracle/diagnosis/diagnosis.h"
#include "truestep/oracle/report.h"

namespace truestep::oracle {

/// The one place where a verdict is given. A pass names its hazards first.
void conclude(Report& report, Grounds grounds, const std::string& reason);

/// Takes the position as the report's witness, once a second judgement agrees. Otherwise it throws
/// Disagreement.
void set_witness(Report& report, const JudgedTrace& judged, const Position& position,
                 bool with_evidence);

/// What the rule has that the envelope does not cover, if anything.
std::optional<std::string> beyond_the_envelope(const Rule& rule);

void set_counts(Report& report, const Counts& counts);
void set_diagnosis(Report& report, Diagnosis diagnosis);

/// Where the envelope rejects the data: `fail`, unless there is advice on what to declare.
void conclude_outside(Report& report, Diagnosis diagnosis,
                      const std::optional<std::string>& advice);

/// "the trace" or "the optimizer"
std::string what_was_judged(const Report& report);

/// The reason for a pass, before its provisos.
std::string follows_the_rule(const Report& report);

/// "7 of 12 weight updates cannot be judged"
std::string unjudged_share(const Report& report);

/// Why stochastic rounding whose noise is not fair, and not known to be biased, cannot pass.
std::string doubt_about(Noise noise);

/// Why there is no pass while the data allow these required rivals.
std::string standing_rivals(const Report& report);

}  // namespace truestep::oracle
