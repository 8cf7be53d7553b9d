// The families that vary the numbers: settings, ranges and rounding.

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/probe/families.h"
#include "truestep/oracle/probe/patterns.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/formula/formula.h"

namespace truestep::oracle {

bool is_too_much(const ProbeContext& context, std::size_t count) {
  return count * io::count_elements(context.maker.shape_for(context.rule, {19})) > (1 << 21);
}

void scale_gradients(Script& script) {
  constexpr double scale = 64;
  for (Script::Step& step : script.steps) step.request.grad_scale = scale;
  script.own_hypotheses.push_back(hypotheses::distorting("gradient/unscaled-twice",
                                                         "the gradient is unscaled twice",
                                                         [](double g) { return g / scale; }));
  script.own_hypotheses.push_back(hypotheses::distorting(
      "gradient/not-unscaled", "grad_scale is ignored", [](double g) { return g * scale; }));
}

std::string lacks(const std::string& capability) {
  return "the subject does not declare " + capability;
}

bool routes_vectors(const ProbeContext& context) {
  return context.rule.orthogonalises() && context.maker.takes({67}) &&
         !iterates_on(context.rule, {67});
}

bool reads_the_rank(const Rule& rule) {
  return rule.formula &&
         rule.formula->graph.reads(rule.formula->graph.new_x, formula::Operator::rank);
}

Rule with_setting(Rule rule, Setting setting, const Number& value) {
  rule.settings[setting] = value;
  return rule;
}

Scripts formula_family(const ProbeContext& context) {
  const ScriptMaker& maker = context.maker;
  // A prime number of rows and columns leaves a tail for every vector width.
  const io::Shape shape = context.rule.has_rows() ? io::Shape{17, 23} : io::Shape{391};
  Scripts scripts{maker.script("formula/given", "", context.rule, Data::mixed, {shape}, 64),
                  maker.script("formula/loud", "", context.loud, Data::mixed, {shape}, 24),
                  maker.script("formula/faint", "", context.loud, Data::faint, {{67}}, 6)};
  scripts.front().purpose = Script::Purpose::own_settings;
  if (!context.rule.has_rows() && context.can.any_shape && reads_the_rank(context.rule)) {
    for (const Rule* rule : {&context.rule, &context.loud})
      scripts.push_back(maker.script("formula/matrix", "the tensor is a matrix", *rule, Data::mixed,
                                     {{17, 23}}, 24));
  }
  for (const Rule* rule : {&context.rule, &context.loud}) {
    if (routes_vectors(context))
      scripts.push_back(maker.with_vectors().script("formula/vector", "the tensor is a vector",
                                                    *rule, Data::mixed, {{391}}, 24));
  }
  if (is_active(context.rule, Setting::weight_decay) && context.rule[Setting::weight_decay] != 0) {
    scripts.push_back(maker.script("formula/no-decay", "there is no weight decay",
                                   with_setting(context.rule, Setting::weight_decay, {}),
                                   Data::mixed, {shape}, 16));
  }
  return scripts;
}

Scripts range_family(const ProbeContext& context) {
  const ScriptMaker& maker = context.maker;
  Scripts scripts{maker.script("range/realistic", "the numbers are realistic", context.rule,
                               Data::realistic, {{131}}, 12),
                  maker.script("range/extreme", "the numbers are zero, subnormal or huge",
                               context.rule, Data::extreme, {{131}}, 4),
                  maker.script("range/lr-zero", "lr is 0",
                               with_setting(context.loud, Setting::lr, {}), Data::mixed, {{67}}, 3),
                  maker.script("range/zero-gradient", "a whole gradient is zero", context.loud,
                               Data::ordinary, {{67}}, 4)};
  scripts.front().purpose = Script::Purpose::hazards;
  std::ranges::fill(scripts.back().steps[2].grads[0].values, 0);
  if (!uses(context.rule, Setting::lr))
    std::erase_if(scripts, [](const Script& one) { return one.name == "lr-zero"; });
  return scripts;
}

Scripts rounding_family(const ProbeContext& context) {
  const Profile& profile = context.rule.profile;
  if (profile.stores_plainly())
    return {not_run("rounding/small-steps",
                    "the profile rounds to nearest, which the other families judge")};
  // About a fifth of the spacing of the weights, which are 1.5.
  const double small = 0.4 * info(context.maker.format()).unit_roundoff;
  const Rule creeping = with_setting(with_setting(context.loud, Setting::weight_decay, {}),
                                     Setting::lr, Number::binary(small));
  // Unbiased noise that a step's stores share loses n such steps in a row with a chance of 0.8^n.
  const std::size_t steps = profile.rounding == Rounding::stochastic ? 128 : 64;
  Scripts scripts{context.maker.script("rounding/small-steps",
                                       "the steps are below one unit in the last place", creeping,
                                       Data::level, {{512}}, steps)};
  const Axes axes = active_axes(context.loud);
  if (axes.decouples_decay() && axes.decay_scale == DecayScale::lr) {
    scripts.push_back(context.maker.script(
        "rounding/small-decay", "the step is weight decay alone, below one unit in the last place",
        with_setting(context.loud, Setting::lr, Number::binary(2 * small)), Data::at_rest, {{512}},
        steps));
  }
  if (profile.rounding != Rounding::stochastic) return scripts;
  scripts.push_back(context.can.tensor_lists
                        ? context.maker.script("rounding/twins", "two tensors are alike", creeping,
                                               Data::level, {{4096}, {4096}}, 1)
                        : not_run("rounding/twins", lacks("tensor_lists")));
  scripts.back().purpose = Script::Purpose::shared_noise;
  return scripts;
}

}  // namespace truestep::oracle
