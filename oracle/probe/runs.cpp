#include "truestep/oracle/probe/runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "truestep/oracle/judge/excerpt.h"
#include "truestep/oracle/probe/deciding_course.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/reference/reference_subject.h"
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
constexpr std::array<Family, 15> kFamilies{{{"formula", formula_family},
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
                                            {"repeats", repeats_family, true},
                                            {"rounding", rounding_family},
                                            {"huge", huge_family, true}}};

/// The run's rule without the variations in `ignored`, which has a bit for each.
Rule without_variations(const ProbeRun& run, const ProbeContext& context,
                        const std::vector<Variation>& all, unsigned ignored) {
  Rule rule = run.outcome.rule;
  rule.settings = context.loud.settings;
  rule.options = context.loud.options;
  rule.axes = context.loud.axes;
  const std::vector<std::string> names = split(run.script.name, '+');
  for (std::size_t k = 0; k < all.size(); ++k) {
    if ((ignored >> k & 1U) == 0 && std::ranges::count(names, all[k].name) > 0) all[k].apply(rule);
  }
  return rule;
}

// A subject that was written for the user's rule need not have the options that the rule leaves
// out. If it ignores one in every case, and says nothing else, those cases are not covered.
void excuse_missing_options(const ProbeContext& context, ProbeRuns& runs) {
  std::vector<ProbeRun*> tried;
  for (ProbeRun& run : runs) {
    if (run.script.family == "options" && run.judged && run.script.own_hypotheses.empty())
      tried.push_back(&run);
  }
  // A typed formula has only the options that its author wants.
  if (context.can.has(Ability::options) || context.rule.is_typed() ||
      std::ranges::none_of(tried, &ProbeRun::fails))
    return;
  const std::vector<Variation> all = variations_of(context.rule);
  const bool is_wrong_anyway = std::ranges::any_of(
      runs, [](const ProbeRun& run) { return run.script.family == "formula" && run.fails(); });
  unsigned optional = 0;
  for (std::size_t k = 0; k < all.size(); ++k) optional |= all[k].is_optional ? 1U << k : 0;
  std::vector<unsigned> subsets;
  for (unsigned subset = optional; subset != 0; subset = (subset - 1) & optional)
    subsets.push_back(subset);
  std::ranges::stable_sort(subsets, {}, [](unsigned subset) { return std::popcount(subset); });

  const auto explaining = std::ranges::find_if(subsets, [&](unsigned ignored) {
    return std::ranges::none_of(tried, [&](const ProbeRun* run) {
      return run->judged->rejects({"", "", [&](Rule& rule, Trace& trace) {
                                     rule = without_variations(*run, context, all, ignored);
                                     trace = with_hidden_state(trace).value();
                                   }});
    });
  });
  // Where the plain cases fail too, a missing option cannot be told from that fault.
  const unsigned excused = explaining != subsets.end() ? *explaining
                           : is_wrong_anyway           ? optional
                                                       : 0;
  for (std::size_t k = 0; k < all.size(); ++k) {
    for (ProbeRun* run : tried) {
      if ((excused >> k & 1U) == 0 || !run->judged ||
          std::ranges::count(split(run->script.name, '+'), all[k].name) == 0)
        continue;
      run->script.not_run =
          explaining == subsets.end()
              ? "the subject may not have this option, and the plain cases fail already"
              : fmt::format(
                    "the subject steps as before when {}, which the rule does not ask of it",
                    all[k].clause);
      run->judged.reset();
    }
  }
}

std::size_t count_differences(const Tensor& a, const Tensor& b) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < a.values.size(); ++i) count += a.values[i] != b.values[i] ? 1 : 0;
  return count;
}

void note_bit_differences(const ProbeRuns& runs, std::vector<std::string>& notes) {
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

// Every element of both tensors has the same inputs. With independent noise, element i of one is
// as likely to agree with element i of the other as with element i + 1. Hoeffding's inequality
// bounds the difference of the two counts, which are taken on disjoint halves.
void compare_noise(ProbeRun& twins) {
  const std::vector<double>& a = twins.outcome.last[0].values;
  const std::vector<double>& b = twins.outcome.last[1].values;
  const std::size_t half = a.size() / 2;
  double excess = 0;
  for (std::size_t i = 0; i < half; ++i)
    excess += (a[i] == b[i] ? 1 : 0) - (a[half + i] == b[half + (i + 1) % half] ? 1 : 0);
  if (excess <= std::sqrt(static_cast<double>(half) * std::log(1 / Bias::kFalseAlarm))) return;
  twins.outcome.fault = {
      "arithmetic/shared-noise",
      fmt::format(
          "every tensor gets the same noise: twin tensors round alike in {} more of {} places than "
          "chance gives, which independent noise does with a probability below {:g}",
          excess, grouped(half), Bias::kFalseAlarm)};
}

Script first_steps(Script script, std::size_t count) {
  script.steps.resize(count);
  return script;
}

/// Why the subject cannot be held to the script, if its control shows that.
std::string outcome_of_control(Subject& subject, const Script& script) {
  const ProbeRun control = run_of(subject, *script.control);
  if (control.broke && subject.capabilities().has(Ability::processes)) subject.renew(0);
  return control.fails() ? script.not_controlled : control.script.not_run;
}

/// A subject may raise an error where a typed rule divides by zero, say, or overflows.
bool has_no_answer_on(const Script& script) try {
  if (!script.rule.formula) return false;
  Script plain = script;
  plain.told_profile = Profile();
  plain.resume_after = 0;
  plain.threads = 0;
  const Outcome exact = run_script(*reference::make_subject(), plain);
  const Trace trace = bind_trace(exact.trace, exact.rule);
  return std::ranges::max(
             Judge(trace, exact.rule, {.threads = 1}).tally(all_chunks(trace)).all.doubts.values) >
         0;
} catch (const Unsupported&) {
  return true;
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

}  // namespace

Script part_of(Script script, std::size_t j, std::optional<std::size_t> element) {
  const auto keep = [&](Tensors& tensors) {
    tensors = {element ? Tensor{{1}, {tensors[j].values[*element]}} : Tensor(tensors[j])};
  };
  keep(script.start);
  script.placements = {Placement(script.placements[j])};
  for (Script::Step& step : script.steps) {
    keep(step.grads);
    step.request.turns = {Turn(step.request.turns[j])};
  }
  return script;
}

std::vector<ShapePattern> shapes_for(const Rule& rule, const ProbeOptions& options) {
  return options.shapes.empty() && rule.formula ? rule.formula->syntax.shapes : options.shapes;
}

ProbeRun run_of(Subject& subject, Script script) {
  ProbeRun run{std::move(script)};
  if (run.script.not_run.empty() && run.script.control)
    run.script.not_run = outcome_of_control(subject, run.script);
  if (!run.script.not_run.empty()) return run;
  try {
    run.outcome = run_script(subject, run.script);
  } catch (const Unsupported& refusal) {
    run.script.not_run = refusal.what();
    return run;
  } catch (const SubjectFailure& failure) {
    if (subject.capabilities().recovers && has_no_answer_on(run.script)) {
      run.script.not_run =
          std::string("the formula is undefined on these numbers, and ") + failure.what();
      return run;
    }
    run.outcome.fault = {"crash/subject", failure.what()};
    run.broke = !subject.capabilities().recovers;
    return run;
  }
  const Rule& rule = run.outcome.rule;
  if (run.outcome.trace.by_name.empty()) return run;
  JudgedTrace& judged =
      run.judged.emplace(bind_trace(run.outcome.trace, rule), rule, JudgeOptions{.threads = 1});
  judged.condition = run.script.condition;
  judged.own_hypotheses = run.script.own_hypotheses;
  if (judged.fails() && is_padded(run.script.placements[0].param)) {
    run.outcome.note = fmt::format(
        "in {}, indices count only the {} elements that have values: a third at the start, a third "
        "around that power of two, and a third at the end",
        run.script.id(), count_elements(judged.data.all));
  }
  if (run.script.purpose == Script::Purpose::shared_noise && run.script.start.size() == 2 &&
      !run.outcome.fault)
    compare_noise(run);
  return run;
}

ProbeRuns run_families(Subject& subject, const Rule& rule, const ProbeOptions& options,
                       std::vector<std::string>& notes,
                       const std::optional<Profile>& told_profile) {
  ProbeContext context{
      ScriptMaker(options.format, options.seed, told_profile, shapes_for(rule, options)),
      rule,
      loud(rule),
      {},
      options.huge};
  ProbeRuns runs;
  std::vector<std::string> ids;
  const auto is_wanted = [&](const Script& script) {
    return options.only.empty() || options.only == script.family || options.only == script.id();
  };
  std::optional<PerSlot<bool>> is_hidden;  // as the first run finds it
  std::map<std::size_t, Course> courses;
  const auto let_hidden_state_decide = [&](Script& script) {
    if (script.steps.size() < 2) return;  // no step of it reads what another has stored
    const std::size_t lead = std::max<std::size_t>(script.resume_after, 1);
    if (!courses.contains(lead))
      courses[lead] = deciding_course(context.loud, options.format, is_hidden.value(), lead);
    follow(courses[lead], script);
  };
  if (!options.only.empty() && !options.only.starts_with("formula")) {  // to learn what it can do
    ProbeRun greeting = run_of(subject, first_steps(formula_family(context).front(), 1));
    is_hidden = hidden_in(greeting);
    if (greeting.broke) runs.push_back(std::move(greeting));
  }
  for (const Family& family : kFamilies) {
    if (options.progress)
      options.progress("probe", static_cast<double>(&family - kFamilies.data()) / kFamilies.size());
    context.can = subject.capabilities();
    context.can.compiles_each_shape &=
        options.only.empty() || options.only == "sizes/twelve-lengths";
    context.loud.settings = context.loud_settings(loud_value);
    ids.emplace_back(family.name);
    for (Script& script : family.make(context)) {
      ids.push_back(script.id());
      if (!is_wanted(script)) continue;
      if ((script.needs_no_failure || (script.is_slow && options.allow.empty())) &&
          std::ranges::any_of(runs, &ProbeRun::fails))
        script.not_run = "an earlier case has failed";
      if (options.set_aside.contains(script.id())) script.not_run = "its failure is allowed";
      if (std::ranges::any_of(runs, &ProbeRun::broke))
        script.not_run = "the subject had broken down";
      if (family.is_about_places && script.not_run.empty()) let_hidden_state_decide(script);
      ProbeRun& run = runs.emplace_back(run_of(subject, std::move(script)));
      if (!is_hidden) is_hidden = hidden_in(run);
      if (run.script.hazard && run.fails()) turn_into_a_hazard(run);
    }
    if (family.make == options_family) excuse_missing_options(context, runs);
  }
  if (runs.empty())
    throw InputError("there is no family or case " + quote(options.only) + "; did you mean " +
                     nearest(options.only, ids) + "?");
  note_bit_differences(runs, notes);
  return runs;
}

ProbeRun shrunk(Subject& subject, const ProbeRun& failing) {
  std::optional<ProbeRun> best(failing);
  const auto attempt = [&](Script smaller) {
    smaller.threads = 0;
    ProbeRun run = run_of(subject, std::move(smaller));
    if (run.judged && run.judged->tally().first_outside) best.emplace(std::move(run));
  };
  const auto position = [&] { return best->judged->tally().first_outside.value(); };
  const auto tensor = [&] {
    const std::string& name = best->judged->trace->tensors[position().tensor].name;
    return name.empty() ? 0 : std::stoul(name);
  };
  const std::vector<Script::Step>& steps = failing.script.steps;
  const auto last = std::find_if(steps.rbegin(), steps.rend(), [&](const Script::Step& step) {
    return step.request.turns[tensor()].t == position().step;
  });
  attempt(first_steps(failing.script, steps.rend() - last));
  if (best->script.start.size() > 1) attempt(part_of(best->script, tensor(), std::nullopt));
  if (!best->script.keeps_its_shapes &&
      best->script.placements[0] == Placement{best->script.placements[0].format})
    attempt(part_of(best->script, tensor(), position().element));
  return std::move(*best);
}

}  // namespace truestep::oracle
