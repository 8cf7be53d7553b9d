#include "truestep/oracle/probe/explain.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/diagnosis/undeclared.h"
#include "truestep/oracle/probe/controls.h"
#include "truestep/oracle/report/error_plot.h"
#include "truestep/oracle/report/error_size.h"
#include "truestep/oracle/report/saved_case.h"
#include "truestep/oracle/report/verdict.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {
namespace {

bool is_outside(const ProbeRun& run) { return run.judged && run.judged->fails(); }

std::string headline_of(const Cause& fault) {
  if (fault.id.starts_with("crash/")) return "the optimizer raises an error or crashes";
  return fault.id.starts_with("arithmetic/")
             ? "the optimizer's rounding is not random enough"
             : "the optimizer changes something that it must leave alone";
}

class FailedProbe {
 public:
  FailedProbe(Subject& subject, const Rule& rule, const ProbeOptions& options,
              const ProbeRuns& runs, Report& report)
      : subject_(subject),
        rule_(rule),
        options_(options),
        runs_(runs),
        report_(report),
        can_rerun_(std::ranges::none_of(runs, &ProbeRun::broke)) {
    for (const ProbeRun& run : runs) {
      if (!run.judged || run.outcome.took_a_forbidden_step) continue;
      traces_.push_back(&*run.judged);
      if (is_outside(run)) outside_.push_back(&run);
    }
  }

  void explain() {
    Diagnosis diagnosis;
    std::optional<std::string> advice;
    if (!outside_.empty()) {
      diagnosis = diagnose_steps();
      advice = undeclared_profile(traces_, rule_, diagnosis);
    }
    const std::vector<Cause> of_the_steps = advice ? std::vector<Cause>() : diagnosis.causes;
    if (const ProbeRun* const run = run_to_show()) show(*run, of_the_steps);
    if (advice && info(options_.format).bytes == 2) {
      report_.hazards.push_back(
          {"undeclared 16-bit arithmetic", "its rounding errors are large enough to hide a fault"});
    }

    const auto has_a_fault = [](const ProbeRun& run) { return run.outcome.fault.has_value(); };
    auto faulty = std::ranges::find_if(runs_, &ProbeRun::broke);
    if (faulty == runs_.end()) faulty = std::ranges::find_if(runs_, has_a_fault);
    if (faulty == runs_.end()) return conclude_outside(report_, std::move(diagnosis), advice);

    // What must not change, and did, is a fault whatever the arithmetic is.
    if (advice) {
      report_.notes.push_back("its steps are off by more than rounding explains too, but " +
                              *advice);
      diagnosis = {};
    }
    add_faults(diagnosis, outside_.empty() || advice || !diagnosis.causes.empty());
    if (outside_.empty() || advice || faulty->broke)
      report_.probe->first_failure = faulty->script.id();
    set_diagnosis(report_, std::move(diagnosis));
    const bool has_a_witness = report_.first_outside && !outside_.empty() && !advice;
    report_.probe->broke_down = faulty->broke;
    conclude(report_, has_a_witness ? Grounds::outside : Grounds::misbehaved,
             faulty->broke ? "the optimizer broke down, so the probe stopped"
             : outside_.empty() || advice
                 ? headline_of(faulty->outcome.fault.value())
                 : headline_of(faulty->outcome.fault.value()) +
                       ", and some of its updates are off by more than rounding can explain");
  }

 private:
  /// One with a witness, if there is any. A bias has none.
  [[nodiscard]] const ProbeRun* run_to_show() const {
    for (const ProbeRun* run : outside_) {
      if (run->judged.value().tally().first_outside) return run;
    }
    if (!outside_.empty()) return outside_.front();
    const auto first = std::ranges::find_if(runs_, is_outside);
    return first == runs_.end() ? nullptr : &*first;
  }

  void add_faults(Diagnosis& diagnosis, bool are_the_rest_of_it) const {
    std::set<std::string> seen;
    for (const ProbeRun& run : runs_) {
      std::optional<Cause> fault = run.outcome.fault;
      if (!fault || !seen.insert(fault->id).second) continue;
      if (!run.script.condition.empty())
        fault->text += "; it first does so where " + run.script.condition;
      if (are_the_rest_of_it) {
        add_cause(diagnosis, *fault);
      } else {
        diagnosis.evidence.insert(diagnosis.evidence.begin(), fault->text);
      }
    }
  }

  [[nodiscard]] bool passes_the_second_time(const ProbeRun* run) const {
    if (!run->judged.value().tally().first_outside) return false;  // a bias is a matter of chance
    Script again = run->script;
    again.threads = 0;
    const ProbeRun repeated = run_of(subject_, again);
    return repeated.judged && !repeated.fails();
  }

  [[nodiscard]] Diagnosis diagnose_steps() const {
    if (can_rerun_ && std::ranges::all_of(outside_, [&](const ProbeRun* run) {
          return passes_the_second_time(run);
        })) {
      Diagnosis diagnosis;
      add_cause(diagnosis,
                {"memory/first-run",
                 "it is wrong only the first time: each case passes when it is run again, as with "
                 "autotuning on live data or memory that is not initialised"});
      return diagnosis;
    }
    const auto confirms = [&](const Rule& other) { return can_rerun_ && is_inside_as(other); };
    Diagnosis diagnosis = diagnose(traces_, {.claimed = rule_, .confirms = confirms});
    if (!diagnosis.causes.empty() || !can_rerun_) return diagnosis;
    Diagnosis by_controls = diagnosis;
    for (const ProbeRun* run : outside_) {
      const std::optional<Cause> cause = cause_by_control(subject_, *run);
      if (!cause) return diagnosis;
      add_cause(by_controls, *cause);
    }
    return by_controls;
  }

  // Another rule has other cases, and the subject may follow what it is told.
  [[nodiscard]] bool is_inside_as(const Rule& other) const try {
    std::vector<std::string> notes;
    const ProbeRuns again =
        run_families(subject_, parse_rule(to_self_contained_string(other)), options_, notes);
    return std::ranges::any_of(again, [](const ProbeRun& run) { return run.judged.has_value(); }) &&
           std::ranges::none_of(again, is_outside) && std::ranges::none_of(again, &ProbeRun::broke);
  } catch (const InputError&) {
    return false;
  }

  void show(const ProbeRun& failing, const std::vector<Cause>& causes) {
    const JudgedTrace& whole = failing.judged.value();
    const ProbeRun smallest =
        can_rerun_ && whole.tally().first_outside ? shrunk(subject_, failing) : failing;
    const JudgedTrace& judged = smallest.judged.value();
    report_.probe->first_failure = failing.script.id();
    if (const auto& position = judged.tally().first_outside) {
      set_witness(report_, judged, *position, options_.with_evidence);
      report_.probe->fails_elsewhere_when_cut =
          position->row != whole.tally().first_outside.value().row;
    }
    const auto realistic = std::ranges::find_if(runs_, [](const ProbeRun& run) {
      return run.script.purpose == Script::Purpose::hazards && run.judged &&
             run.judged->tally().first_outside;
    });
    report_.error_size =
        size_of_errors(realistic == runs_.end() ? whole : realistic->judged.value());
    report_.notes.push_back(fmt::format("the smallest run that fails has {} and {}, as {}",
                                        counted(count_elements(judged.data.all), "element"),
                                        counted(smallest.script.steps.size(), "step"),
                                        to_short_string(judged.rule)));
    if (!options_.with_evidence) return;
    plot(failing, report_);
    const auto trace_of = [&](const ProbeRun& run) {
      Rule declared = run.outcome.rule;  // so little data might fit a looser profile
      declared.profile.compute = declared.profile.compute_for(options_.format);
      io::Arrays trace = run.outcome.trace;
      trace.metadata["rule"] = to_short_string(declared);
      return trace;
    };
    std::vector<Cause> unspelled = causes;  // the case has other settings than the user's rule
    for (Cause& cause : unspelled) cause.rule.clear();
    report_.smallest_case = case_to_save(
        {[&] { return trace_of(smallest); }, [&] { return trace_of(failing); }}, unspelled);
  }

  Subject& subject_;
  const Rule& rule_;
  const ProbeOptions& options_;
  const ProbeRuns& runs_;
  Report& report_;
  bool can_rerun_;
  std::vector<const JudgedTrace*> traces_;
  std::vector<const ProbeRun*> outside_;
};

}  // namespace

void plot(const ProbeRun& run, Report& report) {
  const JudgedTrace& judged = run.judged.value();
  report.errors = error_plot(judged.data, judged.rule);
  report.plotted =
      fmt::format("the case {}{}: {} and {}, as {}", run.script.id(),
                  run.script.condition.empty() ? "" : ", where " + run.script.condition,
                  counted(count_elements(judged.data.all), "element"),
                  counted(run.script.steps.size(), "step"), to_short_string(judged.rule));
}

void explain_failure(Subject& subject, const Rule& rule, const ProbeOptions& options,
                     const ProbeRuns& runs, Report& report) {
  FailedProbe(subject, rule, options, runs, report).explain();
}

}  // namespace truestep::oracle
