#include "truestep/oracle/report/verdict.h"

#include <fmt/format.h>

#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {

std::string to_string(Verdict verdict) {
  if (verdict == Verdict::inconclusive) return "inconclusive";
  return verdict == Verdict::pass ? "pass" : "fail";
}

int exit_code(Verdict verdict) {
  return verdict == Verdict::inconclusive ? 3 : verdict == Verdict::fail ? 1 : 0;
}

std::optional<std::string> beyond_the_envelope(const Rule& rule) {
  if (rule.axes.factored && (rule.profile.master || rule.profile.kahan ||
                             rule.profile.rounding == Rounding::stochastic)) {
    return "Adafactor with master weights, Kahan summation or stochastic rounding";
  }
  if (rule.set.is_element_wise()) return std::nullopt;
  return "projection onto " + to_string(rule.set);
}

void conclude_failing(Report& report, const std::optional<std::string>& advice) {
  const std::string outside =
      fmt::format("{} of {} {} outside the envelope", grouped(report.outside),
                  counted(report.checked, "element-step"), report.outside == 1 ? "is" : "are");
  if (advice) {
    report.reason = outside + " of the arithmetic that was assumed, but " + *advice;
    report.diagnosis = "under the assumed arithmetic: " + report.diagnosis;
    return;
  }
  report.verdict = Verdict::fail;
  report.reason = report.outside == 0
                      ? "each store is inside the envelope, but together they are biased"
                      : outside + ": no honest evaluation of the rule gives that";
}

std::string unjudged_share(const Report& report) {
  return fmt::format("{} of {} cannot be judged", grouped(report.unjudged),
                     counted(report.checked + report.unjudged, "element-step"));
}

std::string standing_rivals(const Report& report) {
  std::vector<std::string> standing;
  for (const Rival& rival : report.rivals) {
    if (rival.required && !rival.rejected) standing.push_back(rival.name);
  }
  return join(standing, ", ");
}

}  // namespace truestep::oracle
