#include "truestep/oracle/check.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/continuity.h"
#include "truestep/oracle/diagnosis.h"
#include "truestep/oracle/formats.h"
#include "truestep/oracle/hazards.h"
#include "truestep/oracle/overview.h"
#include "truestep/oracle/wording.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

std::optional<std::string> beyond_the_envelope(const Rule& rule) {
  if (rule.profile.rounding != Rounding::nearest) return "stochastic rounding";
  if (rule.set.kind == SetKind::everything || rule.set.kind == SetKind::box) return std::nullopt;
  return "projection onto " + to_string(rule.set);
}

void conclude_outside(const Case& data, const Rule& rule, const Tally& tally,
                      const std::optional<NarrowerDtype>& narrower, Report& report) {
  const std::string outside =
      fmt::format("{} of {} {} outside the envelope", grouped(report.outside),
                  counted(report.checked, "element-step"), report.outside == 1 ? "is" : "are");
  report.diagnosis = diagnose(data, rule, tally, *report.first_outside);
  if (const auto advice = undeclared_arithmetic(data, rule, narrower)) {
    report.reason = outside + " of the arithmetic that was assumed, but " + *advice;
    report.diagnosis = "under the assumed arithmetic: " + report.diagnosis;
    return;
  }
  report.verdict = Verdict::fail;
  report.reason = outside + ": no honest evaluation of the rule gives that";
}

void conclude_broken(const StateBreak& found, Report& report) {
  report.verdict = Verdict::fail;
  report.outside = found.elements;
  report.first_outside = found.first;
  report.reason = "each step is right by itself, but the state does not carry over between them";
  report.diagnosis = fmt::format(
      "the state is lost or changed between steps: step {} does not start from the {} that step {} "
      "left",
      found.first.step, found.first.allowed.name, found.first.step - 1);
}

void weigh_odd_start(const OddStart& start, Report& report) {
  const char* const advice = "if the recording began later, add a 'step' array";
  const std::string state = to_string(start.slot);
  if (start.constant && report.verdict == Verdict::pass) {
    report.verdict = Verdict::inconclusive;
    report.reason = fmt::format(
        "every step follows the rule, but {} starts at {:.7g}, which is not the rule's initial "
        "state; {}",
        state, *start.constant, advice);
  } else {
    report.notes.push_back(
        fmt::format("{} before step 1 is not the rule's initial state, and was taken as given; {}",
                    state, advice));
  }
}

void conclude_inside(const Case& data, const Rule& rule, const Judge& judge, const Tally& tally,
                     bool strict, Report& report) {
  if (mostly_unjudged(tally.all)) {
    report.reason = fmt::format("{} of {} cannot be judged", grouped(report.unjudged),
                                counted(tally.all.total, "element-step"));
    if (std::ranges::max(tally.all.doubts.values) == 0) {
      report.reason += ": this arithmetic's rounding error has no bound here";
      if (rule.axes.accumulator == Accumulator::norm) report.reason += "; declare sum_depth=...";
    }
    return;
  }
  report.rivals = required_rivals(data, judge, tally.all);
  std::ranges::move(sibling_rivals(data, rule, strict), std::back_inserter(report.rivals));
  report.lr_resolution = lr_resolution(data, judge);
  report.sampled_elements = count_elements(data.sample);
  if (report.sampled_elements < report.elements) {
    report.notes.push_back(fmt::format("the resolution {} on a sample of {}",
                                       strict ? "rests" : "and the siblings rest",
                                       counted(report.sampled_elements, "element")));
  }

  std::vector<std::string> standing;
  for (const Rival& rival : report.rivals) {
    if (rival.required && !rival.rejected) standing.push_back(rival.name);
  }
  if (standing.empty()) {
    report.verdict = Verdict::pass;
    report.reason = "every judged step is inside the envelope, and the data rule out its rivals";
  } else {
    report.reason = "the trace fits the rule, but it fits these too: " + join(standing, ", ");
  }
}

}  // namespace

Report check(const io::Arrays& arrays, const Rule& rule, const CheckOptions& options) {
  const DefaultFloatEnvironment environment;
  const Trace trace = bind_trace(arrays, rule);
  require_declared_formats(trace, rule, options.dtype);
  const Case data(trace, options);
  const Judge judge(trace, rule, options);
  Report report = overview(trace, rule, judge);
  if (const auto feature = beyond_the_envelope(rule)) {
    report.reason = "the envelope does not cover " + *feature + ", so nothing was judged";
    return report;
  }

  const Tally tally = judge.tally(data.all);
  report.checked = tally.all.judged;
  report.unjudged = tally.all.total - tally.all.judged;
  report.outside = tally.all.outside;
  report.hazards = find_hazards(rule, judge, tally);
  const auto narrower = options.dtype ? std::nullopt : narrower_dtype(trace);
  if (tally.first_outside) {
    report.first_outside = judge.explain(*tally.first_outside);
    conclude_outside(data.focused_on(*tally.first_outside), rule, tally, narrower, report);
  } else if (const auto found = find_state_break(judge)) {
    conclude_broken(*found, report);
  } else {
    conclude_inside(data, rule, judge, tally, options.strict, report);
  }
  if (const auto start = find_odd_start(judge)) weigh_odd_start(*start, report);
  note_unjudged_tensors(trace, tally, report);
  if (narrower) {
    report.notes.push_back(fmt::format(
        "every parameter value fits {0}; if that is how they were stored, pass --dtype {0}",
        to_string(narrower->format)));
  }
  return report;
}

}  // namespace truestep::oracle
