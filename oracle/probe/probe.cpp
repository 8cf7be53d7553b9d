#include "truestep/oracle/probe/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/diagnosis/diagnosis.h"
#include "truestep/oracle/error_plot.h"
#include "truestep/oracle/excerpt.h"
#include "truestep/oracle/hazards.h"
#include "truestep/oracle/overview.h"
#include "truestep/oracle/probe/takes.h"
#include "truestep/oracle/siblings.h"
#include "truestep/oracle/verdict.h"
#include "truestep/oracle/wording.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

Judge judge_of(const Exhibit& exhibit) {
  return {*exhibit.trace, exhibit.rule, exhibit.data.options};
}

std::string failure_of(const Take& take) {
  if (!take.performance.fault.empty() || !take.fails()) return take.performance.fault;
  const Counts& counts = take.exhibit->tally.all;
  return (counts.outside == 0 ? "the rounding is biased"
                              : counted(counts.outside, "element-step") + " outside the envelope") +
         (take.script.condition.empty() ? "" : ", where " + take.script.condition);
}

// A setting that only the sibling has is made loud. State that is shown is each step's input, so
// another initial state shows only with it hidden.
bool rules_out(const Exhibit& exhibit, Rule sibling) {
  if (!accepts(exhibit.rule, Setting::eps))
    sibling.settings[Setting::eps] = loud_value(Setting::eps);
  return exhibit.rejects({"", "", [&](Rule& rule, Trace& trace) {
                            if (sibling.axes.start != rule.axes.start)
                              trace = with_hidden_state(trace).value();
                            rule = sibling;
                          }});
}

/// Turns a subject's takes into a report.
class Verdicts {
 public:
  Verdicts(Subject& subject, const Rule& rule, const ProbeOptions& options, const Takes& takes,
           Report& report)
      : subject_(subject), rule_(rule), options_(options), takes_(takes), report_(report) {
    for (const Take& take : takes) {
      if (take.exhibit) exhibits_.push_back(&*take.exhibit);
    }
  }

  void conclude() {
    for (const Take& take : takes_) count(take);
    describe();
    // What must not change, and did, is a fault whatever the arithmetic is.
    auto first = std::ranges::find_if(takes_, &Take::broke);
    if (first == takes_.end())
      first = std::ranges::find_if(
          takes_, [](const Take& take) { return !take.performance.fault.empty(); });
    const auto outside = std::ranges::find_if(
        takes_, [](const Take& take) { return take.exhibit && take.exhibit->fails(); });
    if (outside != takes_.end()) conclude_outside(*outside, first == takes_.end() || !first->broke);
    if (first != takes_.end())
      conclude_faulty(*first, outside == takes_.end() ? nullptr : &*outside, outside < first);
    if (first == takes_.end() && outside == takes_.end()) conclude_inside();
  }

 private:
  void count(const Take& take) {
    std::vector<ProbeCase>& cases = report_.probe->cases;
    const Script& script = take.script;
    auto same = std::ranges::find_if(cases, [&](const ProbeCase& one) {
      return one.id() == script.id() && one.not_run == script.not_run;
    });
    if (same == cases.end())
      same = cases.insert(
          same, {.family = script.family, .name = script.name, .not_run = script.not_run});
    if (same->failure.empty()) same->failure = failure_of(take);
    const std::string& note = take.performance.note;
    if (!note.empty() && std::ranges::count(report_.notes, note) == 0)
      report_.notes.push_back(note);
    if (!take.exhibit) return;
    const Counts& counts = take.exhibit->tally.all;
    same->checked += counts.judged;
    same->outside += counts.outside;
    all_.add(counts, 0);
    report_.tensors += take.exhibit->trace->tensors.size();
    report_.elements += count_elements(take.exhibit->data.all);
    report_.steps = std::max(report_.steps, script.steps.size());
  }

  // Hazards are those of the user's settings on realistic numbers, not of the probe's own extremes.
  void describe() {
    report_.checked = all_.judged;
    report_.unjudged = all_.total - all_.judged;
    report_.outside = all_.outside;
    if (exhibits_.empty()) return;
    const Exhibit& first = *exhibits_.front();
    const Report plain = overview(*first.trace, first.rule, judge_of(first));
    report_.arithmetic = plain.arithmetic;
    report_.shown_state = plain.shown_state;
    report_.hidden_state = plain.hidden_state;
    if (options_.with_evidence) report_.errors = error_plot(first.data, first.rule);
    for (const Take& take : takes_) {
      if (!take.exhibit) continue;
      if (take.script.id() == "range/realistic") {
        std::ranges::move(
            find_hazards(take.exhibit->rule, judge_of(*take.exhibit), take.exhibit->tally),
            std::back_inserter(report_.hazards));
      }
      if (take.performance.wrote_nan && !take.fails() &&
          std::ranges::count(report_.hazards, "NaN", &Hazard::name) == 0) {
        const PerDoubt<std::uint64_t>& doubts = take.exhibit->tally.all.doubts;
        report_.hazards.push_back(
            {"NaN",
             fmt::format("in {} the subject writes NaN where {}, and no single answer is right",
                         take.script.id(),
                         doubts[Doubt::negative_root] > 0  ? "the variance rounds below zero"
                         : doubts[Doubt::zero_divisor] > 0 ? "the divisor may be zero"
                                                           : "a value may overflow")});
      }
    }
  }

  void conclude_outside(const Take& failing, bool can_rerun) {
    Diagnosis diagnosis = diagnose(exhibits_);
    std::optional<Take> smallest(failing);
    if (can_rerun && failing.exhibit->tally.first_outside) {
      Script again = failing.script;
      again.threads = 0;
      if (const Take repeated = take_of(subject_, again); repeated.exhibit && !repeated.fails()) {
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
      report_.errors = error_plot(failing.exhibit->data, failing.exhibit->rule);
    const std::optional<std::string> advice = looser_profile(exhibits_);
    conclude_failing(report_, advice);
    if (advice)
      report_.hazards.push_back(
          {"undeclared 16-bit arithmetic", "its rounding errors are large enough to hide a fault"});
  }

  void show(const Take& smallest) {
    const Exhibit& exhibit = *smallest.exhibit;
    if (exhibit.tally.first_outside)
      report_.first_outside = judge_of(exhibit).explain(*exhibit.tally.first_outside);
    report_.notes.push_back(fmt::format("the smallest run that fails has {} and {}, as {}",
                                        counted(count_elements(exhibit.data.all), "element"),
                                        counted(smallest.script.steps.size(), "step"),
                                        to_string(exhibit.rule)));
    if (!options_.with_evidence) return;
    Rule declared = exhibit.rule;  // so little data might fit a looser profile
    if (info(options_.format).bytes == 2)
      declared.profile.compute = declared.profile.compute_for(options_.format);
    report_.smallest_case = smallest.performance.trace;
    report_.smallest_case->metadata["rule"] = to_string(declared);
  }

  void conclude_faulty(const Take& take, const Take* outside, bool outside_came_first) {
    const std::string where =
        take.script.condition.empty() ? "" : "; it first does so where " + take.script.condition;
    const std::string fault = take.performance.fault + where;
    report_.verdict = Verdict::fail;
    if (outside_came_first && !take.broke) {
      report_.diagnosis += ". Besides, " + fault;
      return;
    }
    if (outside != nullptr)
      report_.notes.push_back(fmt::format("steps are outside the envelope too, first in {}: {}",
                                          outside->script.id(), report_.diagnosis));
    report_.reason = take.broke ? "the subject broke down, so the probe stopped"
                                : "the subject does what no step may do";
    report_.diagnosis = fault;
    report_.also_fits.clear();
    report_.probe->first_failure = take.script.id();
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
    for (const Take& take : takes_) {
      const bool is_sweep = take.script.family == "sizes" && take.script.start.size() == 1 &&
                            take.script.start[0].shape.size() == 1;
      if (!take.exhibit || is_sweep || take.exhibit->rule.axes != rule_.axes) continue;
      const Exhibit& exhibit = *take.exhibit;
      if (take.script.family == "formula")
        std::ranges::for_each(required_rivals(exhibit.data, judge_of(exhibit), exhibit.tally.all),
                              merge);
      for (const Sibling& sibling : siblings_of(exhibit.rule, *exhibit.trace)) {
        if (!stands(sibling.change)) continue;
        merge({sibling.change, sibling.meaning, true, rules_out(exhibit, sibling.rule)});
      }
    }
  }

  void conclude_inside() {
    const auto given = std::ranges::find_if(
        takes_, [](const Take& take) { return take.script.id() == "formula/given"; });
    if (!options_.only.empty()) {
      report_.reason = "nothing failed, but only " + options_.only + " was run";
      return;
    }
    if (!given->exhibit) {
      report_.reason = "the rule's own settings were not run: " + given->script.not_run;
      return;
    }
    if (mostly_unjudged(all_)) {
      report_.reason = unjudged_share(report_);
      return;
    }
    gather_rivals();
    for (const Exhibit* exhibit :
         std::span(exhibits_).first(std::min<std::size_t>(2, exhibits_.size()))) {
      if (const auto own = lr_resolution(exhibit->data, judge_of(*exhibit)))
        report_.lr_resolution = std::min(*own, report_.lr_resolution.value_or(1));
    }
    if (const std::string standing = standing_rivals(report_); !standing.empty()) {
      report_.reason = "the subject fits the rule, but it fits these too: " + standing;
    } else if (rule_[Setting::lr] > 0 && given->exhibit->tally.all.moved == 0) {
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
          takes_, [](const Take& take) { return !take.exhibit && !take.script.steps.empty(); });
      if (declined > 0)
        report_.reason += fmt::format("; but the subject declined or ignored {} of {}", declined,
                                      counted(declined + exhibits_.size(), "run"));
    }
  }

  Subject& subject_;
  const Rule& rule_;
  const ProbeOptions& options_;
  const Takes& takes_;
  Report& report_;
  std::vector<const Exhibit*> exhibits_;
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
  const Takes takes = run_families(subject, runnable, options, report.notes);
  report.probe->subject = subject.name();
  Verdicts(subject, runnable, options, takes, report).conclude();
  return report;
}

}  // namespace truestep::oracle
