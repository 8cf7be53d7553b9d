// The families in which something happens between steps.

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <utility>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/probe/families.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/formula/formula.h"

namespace truestep::oracle {
namespace {

// A running product is an honest beta^t, but not across a change of beta. So a beta changes only
// once its correction is 1 to the last bit, however it is computed.
std::size_t steps_before_a_change(const ProbeContext& context, Setting setting) {
  const Axes& axes = context.loud.axes;
  const bool corrected = (context.rule.formula && context.rule.kind_of(setting) == Kind::weight) ||
                         (setting == Setting::beta1 && axes.corrects_m()) ||
                         (setting == Setting::beta2 && axes.corrects_v());
  if (!corrected) return 3;
  const Format compute = context.rule.profile.compute_for(context.maker.format());
  const double u = std::min({info(compute).unit_roundoff,
                             info(context.rule.profile.scalars.value_or(compute)).unit_roundoff});
  return static_cast<std::size_t>(std::log(u / 16) / std::log(context.loud[setting]));
}

/// Whether a typed rule has a power of the setting that lasts. A running product is honest for
/// that.
bool has_a_lasting_power(const Rule& rule, Setting setting) {
  if (!rule.formula) return false;
  const formula::Graph& graph = rule.formula->graph;
  const auto is_its_power = [&](formula::Id id) {
    if (id == formula::kNone || graph[id].op != formula::Operator::power) return false;
    const auto has = [&](formula::Id root, formula::Operator op, int index) {
      return std::ranges::any_of(graph.cone({&root, 1}), [&](formula::Id part) {
        return graph[part].op == op && graph[part].index == index;
      });
    };
    return has(graph[id].in[0], formula::Operator::setting, static_cast<int>(setting)) &&
           has(graph[id].in[1], formula::Operator::step, formula::kNone);
  };
  for (formula::Id id = 0; id < graph.size(); ++id) {
    const bool fades = graph.is_correction(id) && rule.kind_of(setting) == Kind::weight;
    if (!fades && std::ranges::any_of(graph[id].in, is_its_power)) return true;
  }
  return false;
}

Script setting_changes(const ProbeContext& context, Setting setting) {
  const std::string name = context.rule.name_of(setting);
  if (has_a_lasting_power(context.rule, setting))
    return not_run(
        "events/new-" + name,
        "its power may rightly be kept as a running product, which would not follow a change");
  const std::size_t before = steps_before_a_change(context, setting);
  Script script = context.maker.script("events/new-" + name, name + " changes during a run",
                                       context.loud, Data::ordinary, {{35}}, before + 3);
  for (std::size_t k = before; k < script.steps.size(); ++k)
    script.steps[k].request.turns[0].settings[setting] = other_loud_value(context.rule, setting);
  return script;
}

/// Numbers each tensor's steps, leaving out those that it skips.
void count_steps(Script& script) {
  std::map<std::pair<std::string, std::int64_t>, std::int64_t> call_of;
  std::vector<std::int64_t> next(script.start.size(), 1);
  std::int64_t call = 0;
  for (Script::Step& step : script.steps) {
    ++call;
    for (std::size_t j = 0; j < next.size(); ++j) {
      Turn& turn = step.request.turns[j];
      turn.t = next[j];
      if (turn.has_gradient && !step.request.overflow)
        call_of[{next.size() == 1 ? "" : std::to_string(j), next[j]++}] = call;
    }
  }
  script.own_hypotheses = {hypotheses::counting(
      "counter/counts-skipped",
      "the step counter advances for a tensor that is skipped, as when one counter serves all",
      [call_of](const std::string& tensor, std::int64_t t) {
        const auto found = call_of.find({tensor, t});
        return found == call_of.end() ? t : found->second;
      })};
}

void add_missing_gradients(const ProbeContext& context, Scripts& scripts) {
  if (!context.can.has(Ability::missing_gradients))
    return scripts.push_back(not_run("events/missing-gradients", lacks("missing_gradients")));
  const auto add = [&](const char* name, const char* condition,
                       const std::vector<io::Shape>& shapes,
                       const std::vector<std::pair<int, int>>& withheld) {
    Script& script = scripts.emplace_back(context.maker.script(
        fmt::format("events/{}", name), condition, context.loud, Data::ordinary, shapes, 6));
    for (const auto& [step, tensor] : withheld)
      script.steps[step].request.turns[tensor].has_gradient = false;
    count_steps(script);
  };
  // The rule does not say what a shared count does at such a step, so the run ends with it.
  if (context.rule.formula && context.rule.formula->syntax.shares_its_counter) {
    if (context.can.tensor_lists && !context.rule.has_global_norm())
      add("one-gradient-missing", "one tensor's gradient is withheld", {{21}, {34}, {13}},
          {{5, 1}});
    return add("all-gradients-missing", "a step has no gradient at all", {{35}}, {{5, 0}});
  }
  if (context.can.tensor_lists && !context.rule.has_global_norm())
    add("one-gradient-missing", "one tensor's gradient is withheld", {{21}, {34}, {13}},
        {{0, 1}, {2, 1}, {3, 2}, {4, 0}});
  add("all-gradients-missing", "a step has no gradient at all", {{35}}, {{2, 0}});
  add("first-gradient-missing", "the first step has no gradient", {{35}}, {{0, 0}});
}

// Gradients have no scale if they were unscaled before the step, as for clipping.
Script overflows(const ProbeContext& context, const std::string& id, const std::string& condition,
                 bool is_scaled) {
  if (!context.can.has(Ability::loss_scaling)) return not_run(id, lacks("loss_scaling"));
  Script script = context.maker.script(id, condition, context.loud, Data::ordinary, {{35}}, 6);
  script.steps[0].request.overflow = script.steps[3].request.overflow = true;
  count_steps(script);
  if (is_scaled) scale_gradients(script);
  return script;
}

Hypothesis cast_on_load(Format format, std::int64_t step) {
  return {"state/cast-on-load",
          "the state is cast down to " + to_string(format) + " when it is loaded",
          [=](Rule& /*rule*/, Trace& trace) {
            TraceTensor& tensor = trace.tensors.front();
            for (std::optional<Series>& shown : tensor.state.values) {
              if (!shown || std::cmp_less(tensor.rows(), step)) continue;
              std::vector<double> values = shown->before.values();
              const std::size_t width = values.size() / tensor.rows();
              for (double& value : std::span(values).subspan((step - 1) * width, width))
                value = round_to(format, value);
              shown->before = io::Array::of(shown->before.shape(), shown->format(), values);
            }
          }};
}

}  // namespace

Scripts events_family(const ProbeContext& context) {
  Scripts scripts;
  for (const Setting setting : kSettings) {
    // An optimizer may keep the coefficients of an iteration in its state, as Optax does.
    const Kind kind = context.rule.kind_of(setting);
    const bool is_fixed =
        only_starts_state(context.rule, setting) || kind == Kind::size || kind == Kind::coefficient;
    if (!is_fixed && accepts(context.loud, setting) && is_active(context.loud, setting) &&
        context.loud[setting] != 0) {
      scripts.push_back(setting_changes(context, setting));
    }
  }
  add_missing_gradients(context, scripts);
  scripts.push_back(overflows(context, "events/overflow",
                              "steps are skipped on overflow, without a scale", false));
  scripts.push_back(
      overflows(context, "events/scaled-overflow", "scaled steps are skipped on overflow", true));
  return scripts;
}

Scripts resume_family(const ProbeContext& context) {
  const std::string id = "resume/other-settings";
  if (!context.can.has(Ability::checkpoints)) {
    if (!context.can.settable_state) return {not_run(id, lacks("loads_state"))};
    if (context.rule.profile.master || context.rule.profile.kahan)
      return {not_run(id, "the hidden part of the parameter cannot be saved")};
  }
  constexpr std::int64_t saved_at = 3;
  const io::Shape shape = context.rule.has_rows() ? io::Shape{7, 11} : io::Shape{67};
  Script script = context.maker.script(id, "it resumes from saved state", context.loud,
                                       Data::ordinary, {shape}, saved_at + 3);
  script.resume_after = saved_at;
  const Settings built_with = script.built_with = context.loud_settings(other_loud_value);
  const auto counts_from = [](std::int64_t first) {
    return hypotheses::counting(
        "counter/not-loaded",
        "the step counter is not loaded on a resume, and goes on from " + std::to_string(first),
        [=](const std::string& /*tensor*/, std::int64_t t) {
          return t <= saved_at ? t : t - saved_at - 1 + first;
        });
  };
  script.own_hypotheses = {
      cast_on_load(Format::bfloat16, saved_at + 1),
      cast_on_load(Format::float16, saved_at + 1),
      counts_from(1),
      counts_from(2),  // the optimizer that loads has taken a step
      {"setting/not-loaded", "after a resume it keeps the settings that it was built with",
       [=](Rule& rule, Trace& trace) {
         for (const Setting setting : kSettings) {
           map_setting(rule, trace, setting,
                       [&](double value, const TraceTensor& tensor, std::size_t row) {
                         return tensor.step(row) > saved_at ? built_with[setting].value() : value;
                       });
         }
       }}};
  return {script};
}

// Every run of this family has the same data, so their bits can be compared.
Scripts repeats_family(const ProbeContext& context) {
  const Script first = context.maker.script("repeats/first", "a run is repeated", context.loud,
                                            Data::ordinary, {{4099}}, 2);
  Scripts scripts{first, first};
  scripts.back().name = "again";
  if (context.can.tensor_lists && context.rule.axes.accumulator != Accumulator::norm &&
      !context.rule.has_global_norm()) {
    Script& twins = scripts.emplace_back(first);
    twins.name = "twin-tensors";
    twins.condition = "there are several tensors";
    twins.start.push_back(first.start[0]);
    twins.placements.push_back(first.placements[0]);
    for (Script::Step& step : twins.steps) {
      step.grads.resize(2, Tensor(step.grads[0]));
      step.request.turns.resize(2, Turn(step.request.turns[0]));
    }
  }
  if (!context.can.has(Ability::processes)) {
    scripts.push_back(not_run("repeats/new-process", "the subject runs in this process"));
    return scripts;
  }
  for (const int threads : {1, 3}) {
    Script& renewed = scripts.emplace_back(first);
    renewed.name = fmt::format("new-process-{}-thread{}", threads, threads == 1 ? "" : "s");
    renewed.condition = fmt::format("a new process has OMP_NUM_THREADS={}", threads);
    renewed.threads = threads;
  }
  return scripts;
}

}  // namespace truestep::oracle
