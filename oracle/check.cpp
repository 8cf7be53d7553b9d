#include "truestep/oracle/check.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/diagnosis/diagnosis.h"
#include "truestep/oracle/judge/continuity.h"
#include "truestep/oracle/judge/excerpt.h"
#include "truestep/oracle/report/error_plot.h"
#include "truestep/oracle/report/hazards.h"
#include "truestep/oracle/report/overview.h"
#include "truestep/oracle/report/verdict.h"
#include "truestep/oracle/trace/formats.h"
#include "truestep/oracle/trace/printed.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

void conclude_outside(const JudgedTrace& judged, const std::optional<NarrowerDtype>& narrower,
                      Report& report) {
  Diagnosis diagnosis = diagnose(std::array{&judged});
  report.diagnosis = std::move(diagnosis.text);
  report.also_fits = std::move(diagnosis.also_fits);
  conclude_failing(report, undeclared_arithmetic(judged, narrower));
}

// A file of vectors says what each of its steps is for.
void note_the_vector(const io::Arrays& arrays, const Position& position, Report& report) {
  const auto purpose = arrays.metadata.find(fmt::format("case/{}", position.row));
  if (purpose == arrays.metadata.end()) return;
  report.notes.push_back(
      fmt::format("the first case that fails is number {}: {}", position.row, purpose->second));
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
    report.reason = unjudged_share(report);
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

  if (const std::string standing = standing_rivals(report); standing.empty()) {
    report.verdict = Verdict::pass;
    report.reason = "every judged step is inside the envelope, and the data rule out its rivals";
  } else {
    report.reason = "the trace fits the rule, but it fits these too: " + standing;
  }
}

Report check_once(const io::Arrays& arrays, const Rule& rule, CheckOptions options) {
  std::string_view task = "judging the steps";
  if (options.progress) {
    options.progress = [&task, tell = options.progress](std::string_view /*task*/, double done) {
      tell(task, done);
    };
  }
  const Trace trace = bind_trace(arrays, rule);
  require_declared_formats(trace, rule, options.dtype);
  const Judge judge(trace, rule, options);
  Report report = overview(trace, rule, judge);
  if (const auto feature = beyond_the_envelope(rule)) {
    report.reason = "the envelope does not cover " + *feature + ", so nothing was judged";
    return report;
  }

  const JudgedTrace judged(trace, rule, options);
  const Case& data = judged.data;
  const Tally& tally = judged.tally;
  report.checked = tally.all.judged;
  report.unjudged = tally.all.total - tally.all.judged;
  report.outside = tally.all.outside;
  report.hazards = find_hazards(rule, judge, tally);
  const auto narrower = options.dtype ? std::nullopt : narrower_dtype(trace);
  task = judged.fails() ? "looking for the cause" : "ruling out other rules";
  if (judged.fails()) {
    if (const auto& position = tally.first_outside) {
      report.first_outside = judge.explain(*position);
      note_the_vector(arrays, *position, report);
      if (options.with_evidence) report.smallest_case = smallest_case(data, rule, *position);
    }
    conclude_outside(judged, narrower, report);
  } else if (const auto found = find_state_break(judge)) {
    conclude_broken(*found, report);
    if (options.with_evidence) report.smallest_case = smallest_case(data, rule, found->position, 1);
  } else {
    conclude_inside(data, rule, judge, tally, options.strict, report);
  }
  if (options.with_evidence) report.errors = error_plot(data, rule);
  if (const auto start = find_odd_start(judge)) weigh_odd_start(*start, report);
  note_unjudged_tensors(trace, tally, report);
  if (narrower) {
    report.notes.push_back(fmt::format(
        "every parameter value fits {0}; if that is how they were stored, pass --dtype {0}",
        to_string(narrower->format)));
  }
  return report;
}

}  // namespace

// Short decimals may be exact, or rounded. A pass needs the first, and a failure holds for both.
Report check(const io::Arrays& arrays, const Rule& rule, const CheckOptions& options) {
  const DefaultFloatEnvironment environment;
  Report written = check_once(as_written(arrays), rule, options);
  if (written.verdict == Verdict::pass || !may_be_rounded(arrays)) return written;
  const Trace trace = bind_trace(arrays, rule);
  const std::string advice = advice_on_digits(trace);
  if (advice.empty()) return written;
  if (written.outside == 0 && written.verdict != Verdict::fail) {
    written.notes.push_back("if the decimals were rounded for printing, " + advice);
    return written;
  }
  Report rounded = check_once(arrays, rule, options);
  if (rounded.outside > 0 || rounded.verdict == Verdict::fail) {
    rounded.notes.emplace_back("the ranges allow for decimals that were rounded for printing");
    if (const auto zero = doubtful_zero(trace)) {
      rounded.verdict = Verdict::inconclusive;
      rounded.reason = fmt::format(
          "the numbers do not follow the rule if {} is 0, but it may have been rounded to that for "
          "printing: {}",
          to_string(*zero), advice);
    }
    return rounded;
  }
  rounded.verdict = Verdict::inconclusive;
  rounded.reason =
      "the numbers do not follow the rule as they are written, but may have before they were "
      "rounded for printing: " +
      advice;
  if (!written.diagnosis.empty() && !written.diagnosis.starts_with(kNoCause)) {
    rounded.notes.push_back("if they are exact as written: " + written.diagnosis);
  }
  return rounded;
}

}  // namespace truestep::oracle
