#include "truestep/oracle/check.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/diagnosis/undeclared.h"
#include "truestep/oracle/judge/excerpt.h"
#include "truestep/oracle/report/allowance.h"
#include "truestep/oracle/report/error_plot.h"
#include "truestep/oracle/report/error_size.h"
#include "truestep/oracle/report/hazards.h"
#include "truestep/oracle/report/overview.h"
#include "truestep/oracle/report/saved_case.h"
#include "truestep/oracle/report/verdict.h"
#include "truestep/oracle/trace/printed.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/oracle/variants/rivals.h"
#include "truestep/oracle/witness/basis.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// Turns the assessment of one reading of a file into a report.
class TraceReport {
 public:
  TraceReport(const io::Arrays& arrays, const JudgedTrace& judged, const CheckOptions& options)
      : arrays_(arrays),
        judged_(judged),
        options_(options),
        judge_(judged.judge()),
        found_(judged.assessment),
        narrower_(options.dtype ? std::nullopt : narrower_dtype(*judged.trace)),
        report_(overview(*judged.trace, judged.rule, judge_)) {}

  Report write() && {
    set_counts(report_, found_.tally.all);
    if (!found_.tally.first_outside) report_.unproved = unproved_in(judge_);  // else the witness's
    report_.hazards = find_hazards(judged_.rule, judge_, found_.tally);
    if (found_.fails()) {
      explain_failure();
    } else {
      weigh_rivals();
    }
    if (options_.with_evidence) {
      report_.errors = error_plot(judged_.data, judged_.rule);
      const std::size_t sampled = count_elements(judged_.data.sample);
      report_.plotted = sampled == report_.elements
                            ? "the whole trace"
                            : "a sample of " + counted(sampled, "element") + " of the trace";
    }
    if (found_.odd_start && found_.grounds() != Grounds::odd_start) {
      report_.notes.push_back(fmt::format(
          "{} before step 1 is not the rule's initial state, and was taken as given; {}",
          judged_.rule.name_of(found_.odd_start->slot), kLateStart));
    }
    count_each_tensor(*judged_.trace, found_.tally, report_);
    if (found_.tally.all.dense > 0 && found_.fails()) {
      report_.notes.emplace_back(
          "in a dense matrix, the range shown may be one that only three quarters of the entries "
          "must keep to, or that of the nearest 16-bit result. `probe` is far likelier to find the "
          "cause");
    }
    if (narrower_) {
      report_.notes.push_back(fmt::format(
          "every parameter value fits {0}; if that is how they were stored, pass --dtype {0}",
          to_string(narrower_->format)));
    }
    return std::move(report_);
  }

 private:
  static constexpr const char* kLateStart = "if the recording began later, add a 'step' array";

  void explain_failure() {
    const std::optional<Position>& first = found_.tally.first_outside;
    if (first) {
      set_witness(report_, judged_, *first, options_.with_evidence);
      report_.error_size = size_of_errors(judged_);
    }
    Diagnosis diagnosis =
        diagnose(std::array{&judged_}, options_for_a_file(arrays_, judged_.rule, options_));
    if (found_.is_outside()) {
      const auto advice = undeclared_arithmetic(judged_, narrower_, diagnosis);
      conclude_outside(report_, std::move(diagnosis), advice);
      if (first) show_error(*first);
    } else if (found_.state_break) {
      set_diagnosis(report_, std::move(diagnosis));
      Assessment unbroken = found_;
      unbroken.state_break.reset();
      report_.causes_leave_a_check = unbroken.passes();
      report_.outside = found_.state_break->elements;
      report_.first_outside = found_.state_break->first;
      save_case(found_.state_break->position, 1);
      conclude(report_, Grounds::state_break,
               "each step is right by itself, but the state does not carry over between them");
    }
  }

  void show_error(const Position& position) {
    save_case(position, 0);
    // A file of vectors says what each of its steps is for.
    const auto purpose = arrays_.metadata.find(fmt::format("case/{}", position.row));
    if (purpose == arrays_.metadata.end()) return;
    report_.notes.push_back(
        fmt::format("the first case that fails is number {}: {}", position.row, purpose->second));
  }

  void save_case(const Position& position, std::size_t steps_before) {
    if (!options_.with_evidence) return;
    std::vector<std::function<io::Arrays()>> parts;
    for (const Cut cut : {Cut::step, Cut::element, Cut::tensor, Cut::nothing}) {
      parts.emplace_back([&, cut] {
        return failing_part(judged_.data, judged_.rule, position, cut, steps_before);
      });
    }
    report_.smallest_case = case_to_save(parts, report_.causes);
  }

  void weigh_rivals() {
    Assessment with_siblings = found_;
    for (const std::size_t j : found_.unresolved_tensors)
      report_.unresolved_tensors.push_back(judged_.trace->tensors[j].name);
    if (!mostly_unjudged(found_.tally.all) && found_.noise == Noise::fair) {
      for (const Rival& sibling : sibling_rivals(judged_.data, judged_.rule, options_.strict))
        with_siblings.add_rival(sibling);
      report_.rivals = with_siblings.rivals;
      report_.lr_resolution = lr_resolution(judged_.data, judge_);
      report_.sampled_elements = count_elements(judged_.data.sample);
      if (report_.sampled_elements < report_.elements) {
        report_.notes.push_back(fmt::format("the resolution {} on a sample of {}",
                                            options_.strict ? "rests" : "and the nearby rules rest",
                                            counted(report_.sampled_elements, "element")));
      }
    }
    const Counts& counts = found_.tally.all;
    const bool has_unjudged_matrices = counts.dense > 0 && counts.judged < counts.total;
    const Grounds grounds = with_siblings.passes() && has_unjudged_matrices
                                ? Grounds::mostly_unjudged
                                : with_siblings.grounds();
    conclude(report_, grounds, reason_for(grounds));
  }

  [[nodiscard]] std::string reason_for(Grounds grounds) const {
    const bool is_too_coarse = grounds == Grounds::mostly_unjudged ||
                               grounds == Grounds::rival_stands ||
                               grounds == Grounds::unresolved_tensor;
    if (is_too_coarse && found_.tally.all.dense > 0) return why_dense();
    switch (grounds) {
      case Grounds::mostly_unjudged:
        return why_unjudged();
      case Grounds::dependent_noise:
        return doubt_about(found_.noise);
      case Grounds::rival_stands:
        return standing_rivals(report_);
      case Grounds::unresolved_tensor:
        return why_unresolved();
      case Grounds::odd_start:
        return fmt::format(
            "every step follows the rule, but {} starts at {:.7g}, which is not the rule's initial "
            "state; {}",
            judged_.rule.name_of(found_.odd_start.value().slot),
            found_.odd_start.value().constant.value(), kLateStart);
      default:
        return follows_the_rule(report_);
    }
  }

  [[nodiscard]] std::string why_dense() const {
    return fmt::format(
        "nothing is wrong{}, but the orthogonalisation of a dense matrix has no rounding bound "
        "fine enough to judge its steps, unless it is small and in float32 or float64. `probe` can "
        "judge the optimizer",
        report_.shown_state.empty() ? ""
                                    : " in the state (" + join(report_.shown_state, ", ") + ")");
  }

  [[nodiscard]] std::string why_unjudged() const {
    if (std::ranges::max(found_.tally.all.doubts.values) > 0) return unjudged_share(report_);
    return unjudged_share(report_) + ": this arithmetic's rounding error has no bound here" +
           (formula::formula_of(judged_.rule)->reductions.empty() ? "" : "; declare sum_depth=...");
  }

  [[nodiscard]] std::string why_unresolved() const {
    std::vector<std::string> names = report_.unresolved_tensors;
    std::ranges::transform(names, names.begin(), quote);
    return fmt::format(
        "nothing is wrong, but in {} of {} tensors ({}) the gradient was not seen to do its "
        "work: it is zero, or its steps cannot be judged or are lost to rounding. Record more "
        "steps, or leave those tensors out",
        names.size(), report_.tensors, some_of(names, 4));
  }

  const io::Arrays& arrays_;
  const JudgedTrace& judged_;
  const CheckOptions& options_;
  Judge judge_;
  const Assessment& found_;
  std::optional<NarrowerDtype> narrower_;
  Report report_;
};

/// The numbers fail as they are written. A failure must hold for the other reading too.
Report report_on_rounded(const io::Arrays& arrays, const JudgedTrace& written,
                         const RoundedReading& reading, const CheckOptions& options) {
  const JudgedTrace rounded(reading.trace, written.rule, options);
  Report report = TraceReport(arrays, rounded, options).write();
  if (rounded.assessment.fails()) {
    report.notes.emplace_back("the ranges allow for decimals that were rounded for printing");
    if (!reading.doubtful_zero) return report;
    conclude(report, Grounds::too_few_digits,
             fmt::format("the numbers do not follow the rule if {} is 0, but it may have been "
                         "rounded to that for printing: {}",
                         written.rule.name_of(*reading.doubtful_zero), reading.advice));
    return report;
  }
  conclude(report, Grounds::too_few_digits,
           "the numbers do not follow the rule as they are written, but may have before they were "
           "rounded for printing: " +
               reading.advice);
  const io::Arrays exact = as_written(arrays);
  const Diagnosis if_exact =
      diagnose(std::array{&written}, options_for_a_file(exact, written.rule, options));
  if (!if_exact.causes.empty())
    report.notes.push_back("if they are exact as written: " + if_exact.text);
  return report;
}

Report report_on(const io::Arrays& arrays, const Rule& rule, const CheckOptions& options) {
  std::string_view task = "judging the steps";
  CheckOptions labelled = options;
  if (options.progress)
    labelled.progress = [&](std::string_view /*task*/, double done) {
      options.progress(task, done);
    };

  const io::Arrays exact = as_written(arrays);
  Trace trace = bind_trace(exact, rule);
  require_declared_formats(trace, rule, labelled.dtype);
  if (const auto feature = beyond_the_envelope(rule)) {
    Report report = overview(trace, rule, Judge(trace, rule, labelled));
    conclude(report, Grounds::not_modelled,
             "truestep has no rounding bound for " + *feature + ", so nothing was judged");
    return report;
  }
  const JudgedTrace written(std::move(trace), rule, labelled);
  const bool fails = written.assessment.fails();
  task = fails ? "looking for the cause" : "ruling out other rules";
  const std::optional<RoundedReading> reading = rounded_reading(arrays, rule);
  if (fails && reading) return report_on_rounded(arrays, written, *reading, labelled);
  Report report = TraceReport(exact, written, labelled).write();
  if (reading && report.verdict != Verdict::pass)
    report.notes.push_back("if the decimals were rounded for printing, " + reading->advice);
  return report;
}

}  // namespace

Report check(const io::Arrays& arrays, const Rule& rule, const CheckOptions& options) {
  const DefaultFloatEnvironment environment;
  require_ids(options.allow);
  Report report = report_on(arrays, rule, options);
  report.allowed = allowance_of(options.allow, allowed_causes(report, options.allow));
  if (!has_only_allowed_causes(report, options.allow)) return report;
  report.allowed.suffices = report.causes_leave_a_check;
  if (!report.allowed.suffices)
    report.allowed.too_little_left = "the trace does not pass once that is allowed for";
  return report;
}

}  // namespace truestep::oracle
