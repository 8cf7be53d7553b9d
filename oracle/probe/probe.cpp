#include "truestep/oracle/probe/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/judge/excerpt.h"
#include "truestep/oracle/probe/explain.h"
#include "truestep/oracle/probe/found_profile.h"
#include "truestep/oracle/probe/known_failures.h"
#include "truestep/oracle/probe/runs.h"
#include "truestep/oracle/probe/shapes.h"
#include "truestep/oracle/report/allowance.h"
#include "truestep/oracle/report/hazards.h"
#include "truestep/oracle/report/overview.h"
#include "truestep/oracle/report/verdict.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/oracle/variants/rivals.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/oracle/witness/basis.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

std::string failure_of(const ProbeRun& run) {
  if (run.outcome.fault) return run.outcome.fault->text;
  if (!run.fails()) return "";
  const Counts& counts = run.judged->tally().all;
  return (counts.outside == 0 ? "the rounding is biased"
                              : counted(counts.outside, "wrong update")) +
         (run.script.condition.empty() ? "" : ", where " + run.script.condition);
}

// A setting that only the sibling has is made loud. State that is shown is each step's input, so
// another initial state shows only with it hidden.
bool rules_out(const JudgedTrace& judged, Rule sibling) {
  if (!sibling.formula && !accepts(judged.rule, Setting::eps))
    sibling.settings[Setting::eps] = loud_value(sibling, Setting::eps);
  return judged.rejects({"", "", [&](Rule& rule, Trace& trace) {
                           if (sibling.axes.start != rule.axes.start)
                             trace = with_hidden_state(trace).value();
                           rule = sibling;
                         }});
}

/// No data can rule out a mutant that divides by zero, nor could it pass for the rule.
bool is_defined_on(const JudgedTrace& judged, const Rule& sibling) {
  return !sibling.formula ||
         !mostly_unjudged(
             Judge(*judged.trace, sibling, judged.data.options).tally(judged.data.sample).all);
}

/// Turns a subject's runs into a report.
class ProbeReport {
 public:
  ProbeReport(Subject& subject, const Rule& rule, const ProbeOptions& options,
              const ProbeRuns& runs, Report& report)
      : subject_(subject), rule_(rule), options_(options), runs_(runs), report_(report) {
    for (const ProbeRun& run : runs) {
      if (run.judged) traces_.push_back(&*run.judged);
    }
  }

  /// `found` is the profile that the runs are judged under, if the user did not declare it.
  void write(const LooserProfile* found = nullptr) {
    for (const ProbeRun& run : runs_) count(run);
    for (const std::string& feature : unproved_in_other_formats_) {
      if (!report_.unproved.contains(feature))
        report_.unproved.insert(feature + " (only in a list of mixed dtypes)");
    }
    describe();
    if (std::ranges::any_of(runs_, &ProbeRun::fails))
      return explain_failure(subject_, rule_, options_, runs_, report_);
    if (found != nullptr && found->rounds_each_operation) {
      report_.hazards.push_back(
          {"undeclared 16-bit arithmetic",
           "its rounding errors are large enough to hide a small fault; declare compute=float32 "
           "to hold it to one rounding per stored value"});
    }
    if (rule_.profile.iteration_rounding > IterationRounding::fused &&
        rule_.profile.iteration.value_or(rule_.profile.compute_for(options_.format)) ==
            Format::bfloat16) {
      report_.hazards.push_back(
          {"coarse iteration",
           "its rounding errors are large enough to hide a slightly wrong coefficient, such as "
           "2.0135 for 2.0315; to pin those down, probe it with its iteration in float32"});
    }
    conclude_inside(found == nullptr ? ""
                                     : ", under " + found->all_words() +
                                           ", the tightest way of rounding that fits");
  }

 private:
  void count(const ProbeRun& run) {
    std::vector<ProbeCase>& cases = report_.probe->cases;
    const Script& script = run.script;
    auto same = std::ranges::find_if(cases, [&](const ProbeCase& one) {
      return one.id() == script.id() && one.not_run == script.not_run;
    });
    if (same == cases.end())
      same = cases.insert(same, {.family = script.family,
                                 .name = script.name,
                                 .not_run = script.not_run,
                                 .condition = script.condition});
    ++same->runs;
    same->is_realistic |= script.purpose == Script::Purpose::hazards;
    if ((same->failure.empty() && run.fails()) || run.broke) {
      same->failure = failure_of(run);
      same->condition = script.condition;
    }
    const std::string& note = run.outcome.note;
    if (!note.empty() && std::ranges::count(report_.notes, note) == 0)
      report_.notes.push_back(note);
    if (!run.judged) return;
    const Counts& counts = run.judged->tally().all;
    same->checked += counts.judged;
    same->outside += counts.outside;
    sum_.tally.all.add(counts, 0);
    sum_.noise = std::max(sum_.noise, run.judged->assessment.noise);
    const bool is_mixed = std::ranges::any_of(
        script.placements, [&](const Placement& one) { return one.format != options_.format; });
    (is_mixed ? unproved_in_other_formats_ : report_.unproved)
        .merge(unproved_in(run.judged->judge()));
    report_.tensors += run.judged->trace->tensors.size();
    report_.elements += count_elements(run.judged->data.all);
    report_.steps = std::max(report_.steps, script.steps.size());
  }

  // Hazards are those of the user's settings on realistic numbers, not of the probe's own extremes.
  void describe() {
    set_counts(report_, sum_.tally.all);
    if (traces_.empty()) return;
    const JudgedTrace& first = *traces_.front();
    const Report plain = overview(*first.trace, first.rule, first.judge());
    report_.arithmetic = plain.arithmetic;
    report_.shown_state = plain.shown_state;
    report_.hidden_state = plain.hidden_state;
    if (options_.with_evidence)
      plot(*std::ranges::find_if(runs_, [](const ProbeRun& run) { return run.judged.has_value(); }),
           report_);
    for (const ProbeRun& run : runs_) {
      if (run.shows_hazard) report_.hazards.push_back(run.script.hazard.value());
      if (!run.judged) continue;
      if (run.script.purpose == Script::Purpose::hazards) {
        std::ranges::move(find_hazards(run.judged->rule, run.judged->judge(), run.judged->tally()),
                          std::back_inserter(report_.hazards));
      }
      if (run.script.purpose == Script::Purpose::codec_hazards) add_codec_hazards(*run.judged);
      if (run.outcome.wrote_nan && !run.fails() &&
          std::ranges::count(report_.hazards, "NaN", &Hazard::name) == 0) {
        const PerDoubt<std::uint64_t>& doubts = run.judged->tally().all.doubts;
        report_.hazards.push_back(
            {"NaN",
             fmt::format("in {} the optimizer writes NaN where {}, and no single answer is right",
                         run.script.id(),
                         doubts[Doubt::negative_root] > 0  ? "the variance rounds below zero"
                         : doubts[Doubt::zero_divisor] > 0 ? "the divisor may be zero"
                                                           : "a value may overflow")});
      }
    }
  }

  void add_codec_hazards(const JudgedTrace& judged) {
    for (const Hazard& hazard : codec_hazards(judged.judge())) {
      if (std::ranges::count(report_.hazards, hazard.name, &Hazard::name) == 0)
        report_.hazards.push_back(hazard);
    }
    report_.arithmetic +=
        "; for large tensors, " + overview(*judged.trace, judged.rule, judged.judge()).arithmetic;
  }

  /// Runs with options other than the user's have rivals of their own, which are not required.
  void gather_rivals() {
    std::set<std::string> seen, settled;
    const std::vector<io::Shape> shapes = miniatures_of(options_.shapes);
    Standing standing(loud(rule_), shapes), at_its_own_settings(rule_, shapes);
    for (const ProbeRun& run : runs_) {
      if (!run.script.unshown.empty()) sum_.add_rival({"ignoring that " + run.script.unshown, ""});
      for (const Hypothesis& rival : run.script.rivals) {
        const bool is_settled = settled.contains(rival.text);
        const bool is_rejected = is_settled || (run.judged && run.judged->rejects(rival));
        if (is_rejected) settled.insert(rival.text);
        sum_.add_rival({"that " + rival.text, "", true, is_rejected});
      }
      if (!run.judged || run.script.family == "all-options" ||
          run.judged->rule.axes != rule_.axes ||
          (rule_.formula && run.judged->rule.options != rule_.options))
        continue;
      const JudgedTrace& judged = *run.judged;
      for (const Rival& rival : judged.assessment.rivals) sum_.add_rival(rival);
      if (!seen.insert(run.script.id()).second && run.script.family == "sizes")
        continue;  // the rest of a sweep has the same siblings
      for (const Sibling& sibling : siblings_of(judged.rule, *judged.trace, settled)) {
        Rival rival{sibling.change, sibling.meaning, true, rules_out(judged, sibling.rule)};
        if (rival.rejected) settled.insert(rival.name);
        if (!rival.rejected && std::ranges::count(sum_.rivals, rival.name, &Rival::name) == 0) {
          Standing::Meaning meaning = standing.of(sibling);
          if (meaning == Standing::Meaning::nothing) meaning = at_its_own_settings.of(sibling);
          rival.required = meaning == Standing::Meaning::plain_rival;
          if (meaning == Standing::Meaning::nothing || !is_defined_on(judged, sibling.rule)) {
            settled.insert(rival.name);
            continue;
          }
        }
        sum_.add_rival(rival);
      }
    }
    report_.rivals = sum_.rivals;
  }

  void conclude_inside(const std::string& proviso) {
    if (!options_.only.empty()) {
      return conclude(report_, Grounds::not_run,
                      "nothing failed, but only " + options_.only + " was run");
    }
    const ProbeRun& own = *std::ranges::find_if(runs_, [](const ProbeRun& run) {
      return run.script.purpose == Script::Purpose::own_settings;
    });
    if (!own.judged) {
      return conclude(report_, Grounds::not_run,
                      "the rule's own settings were not run: " + own.script.not_run);
    }
    if (sum_.grounds() == Grounds::mostly_unjudged)
      return conclude(report_, sum_.grounds(), unjudged_share(report_));
    if (sum_.grounds() == Grounds::dependent_noise)
      return conclude(report_, sum_.grounds(), doubt_about(sum_.noise));
    gather_rivals();
    for (const JudgedTrace* judged :
         std::span(traces_).first(std::min<std::size_t>(2, traces_.size()))) {
      if (const auto resolution = lr_resolution(judged->data, judged->judge()))
        report_.lr_resolution = std::min(*resolution, report_.lr_resolution.value_or(1));
    }
    if (!sum_.passes()) {
      return conclude(report_, sum_.grounds(), standing_rivals(report_));
    }
    if (rule_[Setting::lr] > 0 && own.judged->tally().all.moved == 0) {
      report_.hazards.push_back(
          {"no visible step",
           "in this arithmetic, rounding may lose every step at these settings"});
      return conclude(report_, Grounds::unresolved_tensor,
                      "the optimizer fits the rule, but at the rule's own settings no step of it "
                      "could be seen");
    }
    conclude(report_, sum_.grounds(), follows_the_rule(report_) + proviso);
  }

  Subject& subject_;
  const Rule& rule_;
  const ProbeOptions& options_;
  const ProbeRuns& runs_;
  Report& report_;
  std::vector<const JudgedTrace*> traces_;
  Assessment sum_;
  std::set<std::string> unproved_in_other_formats_;
};

Report probe_once(Subject& subject, const Rule& rule, const ProbeOptions& options) {
  const Rule runnable = with_an_lr(rule);
  require_runnable(runnable);
  require_small(shapes_for(runnable, options));
  for (const Setting setting : kSettings) {
    if (runnable.kind_of(setting) == Kind::size ||
        std::abs(runnable[setting]) < std::sqrt(info(options.format).largest))
      continue;
    throw InputError(fmt::format("{}={} would overflow a probe in {}", runnable.name_of(setting),
                                 runnable.settings[setting].text(), to_string(options.format)));
  }
  Report report{.probe = ProbeDetails{subject.name(), options.seed, options.format}};
  name_the_rule(report, runnable);
  note_caveats(report, runnable);
  if (const auto feature = beyond_the_envelope(rule)) {
    conclude(report, Grounds::not_modelled,
             "truestep has no rounding bound for " + *feature + ", so nothing was run");
    return report;
  }
  std::vector<std::string> notes;
  const ProbeRuns runs = run_families(subject, runnable, options, notes);
  report.probe->subject = subject.name();
  const auto report_on = [&](const Rule& as, const ProbeRuns& judged,
                             const std::vector<std::string>& more, const LooserProfile* found) {
    Report written = report;
    name_the_rule(written, as);
    std::ranges::copy(more, std::back_inserter(written.notes));
    ProbeReport(subject, as, options, judged, written).write(found);
    return written;
  };
  // A looser iteration may admit a slightly wrong coefficient, which the tightest names exactly.
  const std::vector<LooserIteration> iterations = looser_iterations(runnable, options.format);
  std::optional<Report> assumed;
  if (!iterations.empty() && one_fault_fits_the_first_failure(runs))
    assumed = report_on(runnable, runs, notes, nullptr);
  if (assumed && !assumed->causes.empty()) return *assumed;
  if (const auto found = find_profile(subject, runnable, options, runs)) {
    Report under_it = report_on(found->rule, found->runs, found->notes, &found->profile);
    if (under_it.verdict == Verdict::pass) return under_it;
  }
  if (!assumed) assumed = report_on(runnable, runs, notes, nullptr);
  // It fails however its iteration rounds, but a cause shows only under the way that it does.
  for (const LooserIteration& iteration : iterations) {
    if (assumed->verdict != Verdict::fail || !assumed->causes.empty() || iteration.is_too_wide())
      break;
    const LooserProfile profile{.iteration = iteration};
    const ProbeRuns again = judged_under(profile, runs);
    if (!one_fault_fits_the_first_failure(again)) continue;
    Report under_it = report_on(profile.declared_in(runnable), again, notes, nullptr);
    if (!under_it.causes.empty()) return under_it;
  }
  if (assumed->verdict != Verdict::fail || !assumed->causes.empty()) return *assumed;
  const std::optional<LooserProfile> profile = profile_beside_a_fault(runnable, options, runs);
  if (!profile) return *assumed;
  notes.push_back("it was judged under " + profile->words +
                  ", so that what may be its own rounding is not blamed");
  Report under_it =
      report_on(profile->declared_in(runnable), judged_under(*profile, runs), notes, nullptr);
  return under_it.verdict == Verdict::fail ? under_it : *assumed;
}

}  // namespace

Report probe(Subject& subject, const Rule& rule, const ProbeOptions& options) {
  const DefaultFloatEnvironment environment;
  require_ids(options.allow);
  return with_known_failures(options, [&](const ProbeOptions& these) {
    if (these.set_aside != options.set_aside && subject.capabilities().has(Ability::processes))
      subject.renew(0);  // a case that is set aside may have broken it
    return probe_once(subject, rule, these);
  });
}

}  // namespace truestep::oracle
