#include "truestep/oracle/report/verdict.h"

#include <fmt/format.h>

#include <array>

#include "truestep/oracle/report/overview.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/oracle/witness/basis.h"
#include "truestep/oracle/witness/certificate.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

void set_basis(Report& report, Grounds grounds) {
  if (grounds == Grounds::biased) report.unproved.insert(kBiasTest);
  report.basis = grounds == Grounds::state_break || grounds == Grounds::misbehaved ? Basis::observed
                 : report.checked == 0                                             ? Basis::nothing
                 : report.unproved.empty()                                         ? Basis::proved
                                                                                   : Basis::tested;
}

void withhold_certificate(Report& report, Grounds grounds) {
  report.certificate.clear();
  report.why_no_certificate = report.verdict != Verdict::fail ? "the verdict is not `fail`"
                              : grounds == Grounds::biased
                                  ? "a bias is a matter of statistics, and no one store shows it"
                                  : "the failure was observed, and rests on no rounding bound";
}

}  // namespace

std::string to_string(Basis basis) {
  return std::array{"nothing", "proved", "tested", "observed"}.at(static_cast<std::size_t>(basis));
}

std::string to_string(Verdict verdict) {
  if (verdict == Verdict::inconclusive) return "inconclusive";
  return verdict == Verdict::pass ? "pass" : "fail";
}

int exit_code(Verdict verdict) {
  return verdict == Verdict::inconclusive ? 3 : verdict == Verdict::fail ? 1 : 0;
}

int exit_code(const Report& report) { return report.ok() ? 0 : exit_code(report.verdict); }

std::optional<std::string> beyond_the_envelope(const Rule& rule) {
  if (rule.set.is_element_wise()) return std::nullopt;
  return "projection onto " + to_string(rule.set);
}

void conclude(Report& report, Grounds grounds, const std::string& reason) {
  report.verdict = grounds == Grounds::passed       ? Verdict::pass
                   : grounds <= Grounds::misbehaved ? Verdict::fail
                                                    : Verdict::inconclusive;
  report.grounds = grounds;
  report.reason = reason;
  report.allowed.suffices = false;
  set_basis(report, grounds);
  if (grounds != Grounds::outside) withhold_certificate(report, grounds);
  if (report.verdict == Verdict::inconclusive && !report.causes.empty()) {
    report.evidence.push_back("were it a failure, its cause would be: " + report.diagnosis);
    report.diagnosis = "under the assumed arithmetic: " + report.diagnosis;
    report.causes.clear();
    report.also_fits.clear();
  }
  if (report.verdict != Verdict::pass || report.hazards.empty()) return;
  std::vector<std::string> names;
  for (const Hazard& hazard : report.hazards) names.push_back(hazard.name);
  report.reason =
      fmt::format("with {} ({}): {}", counted(names.size(), "hazard"), join(names, ", "), reason);
}

void set_witness(Report& report, const JudgedTrace& judged, const Position& position,
                 bool with_evidence) {
  const Replay replay(*judged.trace, judged.rule, judged.data.options, position);
  report.first_outside = replay.witness();
  report.unproved = unproved_in(replay);
  report.why_no_certificate =
      with_evidence ? obstacle_to_a_certificate(replay) : "the report was made without evidence";
  if (report.why_no_certificate.empty()) report.certificate = certificate_of(replay);
}

void set_counts(Report& report, const Counts& counts) {
  report.checked = counts.judged;
  report.unjudged = counts.total - counts.judged;
  report.outside = counts.outside;
}

void set_diagnosis(Report& report, Diagnosis diagnosis) {
  report.diagnosis =
      diagnosis.causes.empty() ? "unknown; " + join(diagnosis.evidence, "; ") : diagnosis.text;
  report.causes = std::move(diagnosis.causes);
  report.evidence = std::move(diagnosis.evidence);
  report.also_fits = std::move(diagnosis.also_fits);
  report.causes_leave_a_check = diagnosis.leaves_a_check;
}

void conclude_outside(Report& report, Diagnosis diagnosis,
                      const std::optional<std::string>& advice) {
  set_diagnosis(report, std::move(diagnosis));
  const bool is_only_the_state = report.error_size && report.error_size->array != "param";
  const std::string outside =
      fmt::format("{} of {} {} off by more than rounding", grouped(report.outside),
                  counted(report.checked, is_only_the_state ? "update" : "weight update"),
                  report.outside == 1 ? "is" : "are");
  if (advice) {
    conclude(report, Grounds::undeclared,
             outside + " explains in the arithmetic that was assumed, but " + *advice);
  } else if (report.outside == 0) {
    conclude(report, Grounds::biased,
             "each stored value is right by itself, but together they are rounded with a bias");
  } else {
    conclude(report, Grounds::outside,
             fmt::format("{} does not follow {}: {} can explain", what_was_judged(report),
                         name_of_the_rule(report), outside));
  }
}

std::string what_was_judged(const Report& report) {
  return report.probe ? "the optimizer" : "the trace";
}

std::string follows_the_rule(const Report& report) {
  return fmt::format("{} follows {}: every weight update{} is right to within rounding",
                     what_was_judged(report), name_of_the_rule(report),
                     report.unjudged > 0 ? " that can be judged" : "");
}

std::string unjudged_share(const Report& report) {
  return fmt::format("{} of {} cannot be judged", grouped(report.unjudged),
                     counted(report.checked + report.unjudged, "weight update"));
}

std::string doubt_about(Noise noise) {
  if (noise == Noise::shared) {
    return "each stored value is right, but the noise of the stochastic rounding is shared: "
           "the stores of a step err together, too far in some steps and too short in others, so "
           "they cannot show that it is unbiased. Draw a random number for each element";
  }
  return "each stored value is right, but they do not round as independent, unbiased noise "
         "would: either the noise is shared within a step, or the rounding is biased. More steps "
         "can tell which";
}

std::string standing_rivals(const Report& report) {
  std::vector<std::string> standing;
  for (const Rival& rival : report.rivals) {
    if (rival.required && !rival.rejected) standing.push_back(rival.name);
  }
  return fmt::format("{} fits the rule, but it fits these mistakes too: {}",
                     what_was_judged(report), join(standing, ", "));
}

}  // namespace truestep::oracle
