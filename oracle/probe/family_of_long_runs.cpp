// The family in which the step count gets large.

#include <algorithm>

#include "truestep/oracle/probe/families.h"
#include "truestep/rules/dialects.h"

namespace truestep::oracle {
namespace {

/// Loud, but with a beta2 so near 1 that the count still matters at the end of the run.
Rule slow_rule(const ProbeContext& context, const char* beta2) {
  Rule rule = context.loud;
  for (const auto& [setting, value] :
       {std::pair{Setting::beta1, "0.9"}, {Setting::beta2, beta2}, {Setting::lr, "0.01"}}) {
    if (rule[setting] != 0 && accepts(rule, setting) && rule.kind_of(setting) == kind_of(setting) &&
        !context.can.fixed.contains(setting))
      rule.settings[setting] = Number::decimal(value);
  }
  return rule;
}

// After a long quiet spell, an honest Adam takes a step of several times lr.
Script late_spike(const ProbeContext& context) {
  Script script = context.maker.script("long/2200-steps", "the run is long",
                                       slow_rule(context, "0.999"), Data::ordinary, {{19}}, 2200);
  const std::vector<double>& first = script.steps[0].grads[0].values;
  const auto at = std::ranges::find_if(first, [](double g) { return g != 0; }) - first.begin();
  for (Script::Step& step : std::span(script.steps).subspan(1, 2150)) step.grads[0].values[at] = 0;
  for (Script::Step& step : std::span(script.steps).subspan(2151, 20)) step.grads[0].values[at] = 1;
  return script;
}

/// Three steps, and then four more from step number `t`.
Script jumping_to(const ProbeContext& context, std::int64_t t) {
  Script script = context.maker.script("long/past-2^16", "the step count passes 2^16",
                                       slow_rule(context, "0.99999"), Data::ordinary, {{19}}, 7);
  script.jump_after = 3;
  for (Script::Step& step : std::span(script.steps).subspan(script.jump_after))
    step.request.turns[0].t = t++;
  return script;
}

// An honest subject may count for itself, or keep beta^t as a running product. It then misses a
// jump to 100 too, which any counter can hold.
Script late_steps(const ProbeContext& context) {
  Script script = jumping_to(context, (1 << 16) - 1);
  script.control = std::make_shared<const Script>(jumping_to(context, 100));
  script.not_controlled =
      "the subject does not follow even a small jump in the step count, so it may keep its own";
  return script;
}

// A count that passes through bfloat16 stops at 256. An optimizer that makes its state under the
// default may take that for the format that was asked for, so that is a hazard. Once the state is
// made, the default has no part in a step.
void add_narrow_default(const ProbeContext& context, Scripts& scripts) {
  if (!context.can.has(Ability::default_dtype))
    return scripts.push_back(not_run("long/default-dtype", kOnlyPyTorch));
  const auto from_step = [&](const char* id, std::size_t first) {
    Script script = context.maker.script(id, "the default dtype is bfloat16",
                                         slow_rule(context, "0.999"), Data::ordinary, {{19}}, 300);
    for (Script::Step& step : std::span(script.steps).subspan(first - 1))
      step.request.narrow_default = true;
    script.needs_no_failure = true;
    return script;
  };
  scripts.push_back(from_step("long/default-dtype", 2));
  scripts.emplace_back(from_step("long/default-dtype-at-start", 1)).hazard = {
      "16-bit default dtype",
      "if the default dtype is bfloat16 when the optimizer is built and first steps, it no longer "
      "follows the rule; give each tensor that it makes a dtype, its step count included"};
}

}  // namespace

Scripts long_family(const ProbeContext& context) {
  if (is_too_much(context, 2200)) return {not_run("long/all", context.maker.only_its_shapes())};
  Scripts scripts{late_spike(context)};
  if (context.rule.axes.accumulator == Accumulator::centered) {
    scripts.push_back(context.maker.script("long/constant", "the gradient stays the same",
                                           with_setting(context.loud, Setting::weight_decay, {}),
                                           Data::constant, {{19}}, 250));
  }
  scripts.push_back(late_steps(context));
  add_narrow_default(context, scripts);
  return scripts;
}

}  // namespace truestep::oracle
