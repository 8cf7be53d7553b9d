#include "truestep/oracle/probe/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/diagnosis/diagnosis.h"
#include "truestep/oracle/judge/excerpt.h"
#include "truestep/oracle/probe/runs.h"
#include "truestep/oracle/report/error_plot.h"
#include "truestep/oracle/report/hazards.h"
#include "truestep/oracle/report/overview.h"
#include "truestep/oracle/report/verdict.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

Judge judge_of(const JudgedTrace& judged) {
  return {*judged.trace, judged.rule, judged.data.options};
}

std::string failure_of(const ProbeRun& run) {
  if (!run.outcome.fault.empty() || !run.fails()) return run.outcome.fault;
  const Counts& counts = run.judged->tally.all;
  return (counts.outside == 0 ? "the rounding is biased"
                              : counted(counts.outside, "element-step") + " outside the envelope") +
         (run.script.condition.empty() ? "" : ", where " + run.script.condition);
}

// A setting that only the sibling has is made loud. State that is shown is each step's input, so
// another initial state shows only with it hidden.
bool rules_out(const JudgedTrace& judged, Rule sibling) {
  if (!accepts(judged.rule, Setting::eps))
    sibling.settings[Setting::eps] = loud_value(Setting::eps);
  return judged.rejects({"", "", [&](Rule& rule, Trace& trace) {
                           if (sibling.axes.start != rule.axes.start)
                             trace = with_hidden_state(trace).value();
                           rule = sibling;
                         }});
}

/// Turns a subject's runs into a report.
class Verdicts {
 public:
  Verdicts(Subject& subject, const Rule& rule, const ProbeOptions& options, const ProbeRuns& runs,
           Report& report)
      : subject_(subject), rule_(rule), options_(options), runs_(runs), report_(report) {
    for (const ProbeRun& run : runs) {
      if (run.judged) traces_.push_back(&*run.judged);
    }
  }

  void conclude() {
    for (const ProbeRun& run : runs_) count(run);
    describe();
    // What must not change, and did, is a fault whatever the arithmetic is.
    auto first = std::ranges::find_if(runs_, &ProbeRun::broke);
    if (first == runs_.end())
      first = std::ranges::find_if(runs_,
                                   [](const ProbeRun& run) { return !run.outcome.fault.empty(); });
    const auto outside = std::ranges::find_if(
        runs_, [](const ProbeRun& run) { return run.judged && run.judged->fails(); });
    if (outside != runs_.end()) conclude_outside(*outside, first == runs_.end() || !first->broke);
    if (first != runs_.end())
      conclude_faulty(*first, outside == runs_.end() ? nullptr : &*outside, outside < first);
    if (first == runs_.end() && outside == runs_.end()) conclude_inside();
  }

 private:
  void count(const ProbeRun& run) {
    std::vector<ProbeCase>& cases = report_.probe->cases;
    const Script& script = run.script;
    auto same = std::ranges::find_if(cases, [&](const ProbeCase& one) {
      return one.id() == script.id() && one.not_run == script.not_run;
    });
    if (same == cases.end())
      same = cases.insert(
          same, {.family = script.family, .name = script.name, .not_run = script.not_run});
    if (same->failure.empty()) same->failure = failure_of(run);
    const std::string& note = run.outcome.note;
    if (!note.empty() && std::ranges::count(report_.notes, note) == 0)
      report_.notes.push_back(note);
    if (!run.judged) return;
    const Counts& counts = run.judged->tally.all;
    same->checked += counts.judged;
    same->outside += counts.outside;
    all_.add(counts, 0);
    report_.tensors += run.judged->trace->tensors.size();
    report_.elements += count_elements(run.judged->data.all);
    report_.steps = std::max(report_.steps, script.steps.size());
  }

  // Hazards are those of the user's settings on realistic numbers, not of the probe's own extremes.
  void describe() {
    report_.checked = all_.judged;
    report_.unjudged = all_.total - all_.judged;
    report_.outside = all_.outside;
    if (traces_.empty()) return;
    const JudgedTrace& first = *traces_.front();
    const Report plain = overview(*first.trace, first.rule, judge_of(first));
    report_.arithmetic = plain.arithmetic;
    report_.shown_state = plain.shown_state;
    report_.hidden_state = plain.hidden_state;
    if (options_.with_evidence) report_.errors = error_plot(first.data, first.rule);
    for (const ProbeRun& run : runs_) {
      if (!run.judged) continue;
      if (run.script.id() == "range/realistic") {
        std::ranges::move(find_hazards(run.judged->rule, judge_of(*run.judged), run.judged->tally),
                          std::back_inserter(report_.hazards));
      }
      if (run.outcome.wrote_nan && !run.fails() &&
          std::ranges::count(report_.hazards, "NaN", &Hazard::name) == 0) {
        const PerDoubt<std::uint64_t>& doubts = run.judged->tally.all.doubts;
        report_.hazards.push_back(
            {"NaN",
             fmt::format("in {} the subject writes NaN where {}, and no single answer is right",
                         run.script.id(),
                         doubts[Doubt::negative_root] > 0  ? "the variance rounds below zero"
                         : doubts[Doubt::zero_divisor] > 0 ? "the divisor may be zero"
                                                           : "a value may overflow")});
      }
    }
  }

  void conclude_outside(const ProbeRun& failing, bool can_rerun) {
    Diagnosis diagnosis = diagnose(traces_);
    std::optional<ProbeRun> smallest(failing);
    if (can_rerun && failing.judged->tally.first_outside) {
      Script again = failing.script;
      again.threads = 0;
      if (const ProbeRun repeated = run_of(subject_, again); repeated.judged && !repeated.fails()) {
        diagnosis = {
            "it is wrong only the first time: the same case passes when it is run again, as with "
            "autotuning on live data or memory that is not initialised"};
      } else {
        smallest.emplace(shrunk(subject_, failing));
      }
    }
    report_.diagnosis = std::move(diagnosis.text);
    report_.also_fits = std::move(diagnosis.also_fits);
    report_.probe->first_failure = failing.script.id();
    show(*smallest);
    if (options_.with_evidence)
      report_.errors = error_plot(failing.judged->data, failing.judged->rule);
    const std::optional<std::string> advice = looser_profile(traces_);
    conclude_failing(report_, advice);
    if (advice)
      report_.hazards.push_back(
          {"undeclared 16-bit arithmetic", "its rounding errors are large enough to hide a fault"});
  }

  void show(const ProbeRun& smallest) {
    const JudgedTrace& judged = *smallest.judged;
    if (judged.tally.first_outside)
      report_.first_outside = judge_of(judged).explain(*judged.tally.first_outside);
    report_.notes.push_back(fmt::format("the smallest run that fails has {} and {}, as {}",
                                        counted(count_elements(judged.data.all), "element"),
                                        counted(smallest.script.steps.size(), "step"),
                                        to_string(judged.rule)));
    if (!options_.with_evidence) return;
    Rule declared = judged.rule;  // so little data might fit a looser profile
    if (info(options_.format).bytes == 2)
      declared.profile.compute = declared.profile.compute_for(options_.format);
    report_.smallest_case = smallest.outcome.trace;
    report_.smallest_case->metadata["rule"] = to_string(declared);
  }

  void conclude_faulty(const ProbeRun& run, const ProbeRun* outside, bool outside_came_first) {
    const std::string where =
        run.script.condition.empty() ? "" : "; it first does so where " + run.script.condition;
    const std::string fault = run.outcome.fault + where;
    report_.verdict = Verdict::fail;
    if (outside_came_first && !run.broke) {
      report_.diagnosis += ". Besides, " + fault;
      return;
    }
    if (outside != nullptr)
      report_.notes.push_back(fmt::format("steps are outside the envelope too, first in {}: {}",
                                          outside->script.id(), report_.diagnosis));
    report_.reason = run.broke ? "the subject broke down, so the probe stopped"
                               : "the subject does what no step may do";
    report_.diagnosis = fault;
    report_.also_fits.clear();
    report_.probe->first_failure = run.script.id();
  }

  /// A rival is rejected if any case rejects it. Those with options other than the user's have
  /// siblings of their own, which are not required.
  void gather_rivals() {
    const auto merge = [&](const Rival& rival) {
      const auto same = std::ranges::find(report_.rivals, rival.name, &Rival::name);
      if (same == report_.rivals.end()) return report_.rivals.push_back(rival);
      same->rejected |= rival.rejected;
    };
    const auto stands = [&](const std::string& name) {
      const auto same = std::ranges::find(report_.rivals, name, &Rival::name);
      return same == report_.rivals.end() || !same->rejected;
    };
    for (const ProbeRun& run : runs_) {
      const bool is_sweep = run.script.family == "sizes" && run.script.start.size() == 1 &&
                            run.script.start[0].shape.size() == 1;
      if (!run.judged || is_sweep || run.judged->rule.axes != rule_.axes) continue;
      const JudgedTrace& judged = *run.judged;
      if (run.script.family == "formula")
        std::ranges::for_each(required_rivals(judged.data, judge_of(judged), judged.tally.all),
                              merge);
      for (const Sibling& sibling : siblings_of(judged.rule, *judged.trace)) {
        if (!stands(sibling.change)) continue;
        merge({sibling.change, sibling.meaning, true, rules_out(judged, sibling.rule)});
      }
    }
  }

  void conclude_inside() {
    const auto given = std::ranges::find_if(
        runs_, [](const ProbeRun& run) { return run.script.id() == "formula/given"; });
    if (!options_.only.empty()) {
      report_.reason = "nothing failed, but only " + options_.only + " was run";
      return;
    }
    if (!given->judged) {
      report_.reason = "the rule's own settings were not run: " + given->script.not_run;
      return;
    }
    if (mostly_unjudged(all_)) {
      report_.reason = unjudged_share(report_);
      return;
    }
    gather_rivals();
    for (const JudgedTrace* judged :
         std::span(traces_).first(std::min<std::size_t>(2, traces_.size()))) {
      if (const auto own = lr_resolution(judged->data, judge_of(*judged)))
        report_.lr_resolution = std::min(*own, report_.lr_resolution.value_or(1));
    }
    if (const std::string standing = standing_rivals(report_); !standing.empty()) {
      report_.reason = "the subject fits the rule, but it fits these too: " + standing;
    } else if (rule_[Setting::lr] > 0 && given->judged->tally.all.moved == 0) {
      report_.reason =
          "the subject fits the rule, but at the rule's own settings no step of it could be seen";
      report_.hazards.push_back(
          {"no visible step",
           "in this arithmetic, honest rounding may lose every step at these settings"});
    } else {
      report_.verdict = Verdict::pass;
      report_.reason =
          "every judged step is inside the envelope, and the cases rule out every rival and "
          "sibling";
      const auto declined = std::ranges::count_if(
          runs_, [](const ProbeRun& run) { return !run.judged && !run.script.steps.empty(); });
      if (declined > 0)
        report_.reason += fmt::format("; but the subject declined or ignored {} of {}", declined,
                                      counted(declined + traces_.size(), "run"));
    }
  }

  Subject& subject_;
  const Rule& rule_;
  const ProbeOptions& options_;
  const ProbeRuns& runs_;
  Report& report_;
  std::vector<const JudgedTrace*> traces_;
  Counts all_;
};

}  // namespace

Report probe(Subject& subject, const Rule& rule, const ProbeOptions& options) {
  const DefaultFloatEnvironment environment;
  const Rule runnable = with_an_lr(rule);
  require_runnable(runnable);
  for (const Setting setting : kSettings) {
    if (setting == Setting::min_factored ||
        runnable[setting] < std::sqrt(info(options.format).largest))
      continue;
    throw InputError(fmt::format("{}={} would overflow a probe in {}", to_string(setting),
                                 runnable.settings[setting].text(), to_string(options.format)));
  }
  Report report{.rule = to_string(runnable), .probe = ProbeDetails{subject.name(), options.seed}};
  const Dialect& dialect = find_dialect(rule.dialect);
  if (!dialect.tested) report.notes.push_back(dialect.caveat());
  if (const auto feature = beyond_the_envelope(rule)) {
    report.reason = "the envelope does not cover " + *feature + ", so nothing was run";
    return report;
  }
  const ProbeRuns runs = run_families(subject, runnable, options, report.notes);
  report.probe->subject = subject.name();
  Verdicts(subject, runnable, options, runs, report).conclude();
  return report;
}

}  // namespace truestep::oracle
