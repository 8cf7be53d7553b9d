// Which cases run, and in what order.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "truestep/oracle/probe/deciding_course.h"
#include "truestep/oracle/probe/followed_options.h"
#include "truestep/oracle/probe/runs.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

struct Family {
  std::string_view name;
  Scripts (*make)(const ProbeContext&);
  /// Its runs are short, and are about where values lie, so a fault may touch a single element.
  bool is_about_places = false;
};

// The formula comes first: a process says what else it can do only in an answer.
constexpr std::array<Family, 16> kFamilies{{{"formula", formula_family},
                                            {"options", options_family},
                                            {"matrices", matrices_family},
                                            {"blocks", blocks_family},
                                            {"range", range_family},
                                            {"branches", branches_family},
                                            {"sizes", sizes_family, true},
                                            {"storage", storage_family, true},
                                            {"lists", lists_family, true},
                                            {"long", long_family},
                                            {"events", events_family},
                                            {"resume", resume_family, true},
                                            {"all-options", all_options_family, true},
                                            {"repeats", repeats_family, true},
                                            {"rounding", rounding_family},
                                            {"huge", huge_family, true}}};

bool is_about_places(std::string_view family) {
  return std::ranges::find(kFamilies, family, &Family::name)->is_about_places;
}

std::size_t count_differences(const Tensor& a, const Tensor& b) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < a.values.size(); ++i) count += a.values[i] != b.values[i] ? 1 : 0;
  return count;
}

void note_bit_differences(const ProbeRuns& runs, std::vector<std::string>& notes) {
  if (std::ranges::any_of(runs, &ProbeRun::fails)) return;  // the fault may well be why
  const Tensor* first = nullptr;
  for (const ProbeRun& run : runs) {
    if (run.script.family != "repeats" || !run.judged ||
        run.script.rule.profile.rounding == Rounding::stochastic)
      continue;
    if (first == nullptr) first = run.outcome.last.data();
    if (const std::size_t count = count_differences(*first, run.outcome.last.back()); count > 0) {
      notes.push_back(
          fmt::format("the bits are not repeatable, which is no violation by itself: in {}, {} of "
                      "{} differ from the first run",
                      run.script.id(), grouped(count), counted(first->values.size(), "element")));
    }
  }
}

PerSlot<bool> hidden_in(const ProbeRun& run) {
  PerSlot<bool> is_hidden;
  for (const Slot slot : kSlots)
    is_hidden[slot] = !run.judged || !run.judged->trace->tensors.front().state[slot];
  return is_hidden;
}

void turn_into_a_hazard(ProbeRun& run) {
  run.judged.reset();
  run.outcome = {};
  run.shows_hazard = true;
  run.script.not_run = "see the hazard " + quote(run.script.hazard.value().name);
}

/// Gives scripts the gradients that let a rule's hidden state decide a step.
class HiddenState {
 public:
  HiddenState(const ProbeRun& plain_run, Format format)
      : is_hidden_(hidden_in(plain_run)), format_(format) {}

  void let_it_decide(const Rule& loud, Script& script) {
    if (script.steps.size() < 2) return;  // no step of it reads what another has stored
    const std::size_t lead = std::max<std::size_t>(script.resume_after, 1);
    if (!courses_.contains(lead)) courses_[lead] = deciding_course(loud, format_, is_hidden_, lead);
    follow(courses_[lead], script);
  }

 private:
  PerSlot<bool> is_hidden_;
  Format format_;
  std::map<std::size_t, Course> courses_;
};

class FamilyRunner {
 public:
  FamilyRunner(Subject& subject, const Rule& rule, const ProbeOptions& options,
               const std::optional<Profile>& told_profile)
      : subject_(subject),
        options_(options),
        context_{ScriptMaker(options.format, options.seed, told_profile, shapes_for(rule, options)),
                 rule,
                 loud(rule),
                 {},
                 options.huge} {
    if (options.only.empty() || options.only.starts_with("formula")) return;
    // To learn what it can do.
    ProbeRun greeting = run_of(subject, first_steps(formula_family(context_).front(), 1));
    hidden_.emplace(greeting, options.format);
    if (greeting.broke) runs.push_back(std::move(greeting));
  }

  void run(const Family& family) {
    context_.can = subject_.capabilities();
    context_.can.compiles_each_shape &=
        options_.only.empty() || options_.only == "sizes/twelve-lengths";
    context_.loud.settings = context_.loud_settings(loud_value);
    ids.emplace_back(family.name);
    if (family.make == all_options_family) return run_with_all_options();
    for (Script& script : family.make(context_)) {
      if (!is_wanted(script)) continue;
      if (family.is_about_places) hidden_.value().let_it_decide(context_.loud, script);
      const ProbeRun& run = add(std::move(script));
      if (!hidden_) hidden_.emplace(run, options_.format);
    }
    if (family.make == options_family) settle_options(subject_, context_, runs);
  }

  ProbeRuns runs;
  std::vector<std::string> ids;  ///< of all families and cases, run or not

 private:
  bool is_wanted(const Script& script) {
    ids.push_back(script.id());
    return options_.only.empty() || options_.only == script.family || options_.only == script.id();
  }

  [[nodiscard]] bool has_broken() const { return std::ranges::any_of(runs, &ProbeRun::broke); }

  /// Further cases could then end the probe before its report.
  [[nodiscard]] bool could_damage_this_process() const {
    return !context_.can.has(Ability::processes) &&
           std::ranges::any_of(runs, [](const ProbeRun& run) {
             return run.script.family == "formula" && run.outcome.fault &&
                    run.outcome.fault->id == "memory/out-of-bounds";
           });
  }

  const ProbeRun& add(Script script) {
    if ((script.needs_no_failure || (script.is_slow && options_.allow.empty())) &&
        std::ranges::any_of(runs, &ProbeRun::fails))
      script.not_run = "an earlier case has failed";
    if (options_.set_aside.contains(script.id())) script.not_run = "its failure is allowed";
    if (could_damage_this_process()) script.not_run = "it has written out of bounds";
    if (has_broken()) script.not_run = "the subject had broken down";
    ProbeRun& run = runs.emplace_back(run_of(subject_, std::move(script)));
    if (run.script.hazard && run.fails()) turn_into_a_hazard(run);
    return run;
  }

  [[nodiscard]] bool has_not_passed(const std::string& id) const {
    return std::ranges::any_of(runs, [&](const ProbeRun& run) {
      return run.script.id() == id && (run.fails() || !run.script.not_run.empty());
    });
  }

  /// The options family's runs, which are not reported if only later cases were asked for.
  [[nodiscard]] ProbeRuns unreported_options() {
    ProbeRuns tried;
    for (Script& script : options_family(context_)) {
      if (!tried.emplace_back(run_of(subject_, std::move(script))).broke) continue;
      runs.push_back(tried.back());
      return {};
    }
    settle_options(subject_, context_, tried);
    return tried;
  }

  // A fault that shows without the options is left to the case that has found it.
  void run_with_all_options() {
    const bool is_alone = options_.only.starts_with("all-options");
    if (has_broken() || could_damage_this_process() || (!options_.only.empty() && !is_alone))
      return;
    context_.followed = is_alone ? followed_options(context_, unreported_options())
                                 : followed_options(context_, runs);
    Scripts scripts = all_options_family(context_);
    if (scripts.empty()) {
      if (is_alone) add(not_run("all-options/plain", "no option was seen to be followed"));
      return;
    }
    const Rule loud = scripts.front().rule;
    const ProbeRun plain =
        is_wanted(scripts.front()) ? add(scripts.front()) : run_of(subject_, scripts.front());
    if (!is_alone && (!plain.judged || plain.fails())) return;
    HiddenState hidden(plain, options_.format);
    for (Script& script : std::span(scripts).subspan(1)) {
      if (!is_wanted(script) || has_not_passed(script.repeats)) continue;
      if (is_about_places(script.name)) hidden.let_it_decide(loud, script);
      if (add(std::move(script)).fails() && !has_broken()) drop_needless_options();
    }
  }

  /// Replaces the last run, which has failed, by its twin with the fewest options that fails too.
  void drop_needless_options() {
    ProbeContext fewer = context_;
    for (const Variation& spared : context_.followed) {
      ProbeContext trial = fewer;
      std::erase_if(trial.followed, [&](const Variation& one) { return one.name == spared.name; });
      if (is_contradictory(varied(trial.loud, trial.followed))) continue;
      const Script& failing = runs.back().script;
      for (Script& twin : all_options_family(trial)) {
        if (twin.repeats != failing.repeats || twin.placements != failing.placements ||
            !std::ranges::equal(twin.start, failing.start, {}, &Tensor::shape, &Tensor::shape))
          continue;
        if (ProbeRun run = run_of(subject_, std::move(twin)); run.fails()) {
          runs.pop_back();
          runs.push_back(std::move(run));
          fewer = trial;
        }
        break;
      }
      if (has_broken()) return;
    }
  }

  Subject& subject_;
  const ProbeOptions& options_;
  ProbeContext context_;
  std::optional<HiddenState> hidden_;  ///< as the first run finds it
};

}  // namespace

ProbeRuns run_families(Subject& subject, const Rule& rule, const ProbeOptions& options,
                       std::vector<std::string>& notes,
                       const std::optional<Profile>& told_profile) {
  FamilyRunner runner(subject, rule, options, told_profile);
  for (const Family& family : kFamilies) {
    if (options.progress)
      options.progress("probe", static_cast<double>(&family - kFamilies.data()) / kFamilies.size());
    runner.run(family);
  }
  if (runner.runs.empty())
    throw InputError("there is no family or case " + quote(options.only) + "; did you mean " +
                     nearest(options.only, runner.ids) + "?");
  note_bit_differences(runner.runs, notes);
  return std::move(runner.runs);
}

}  // namespace truestep::oracle
