// The families that depart from the rule's own options.

#include <algorithm>
#include <cmath>
#include <utility>

#include "truestep/oracle/probe/families.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// Sets the option, and keeps the rule's own overrides of other axes.
void flip(Rule& rule, const std::string& option) {
  const Axes before = dialect_axes(rule);
  rule.options[option] = !rule.options[option];
  const Axes after = dialect_axes(rule);
  for (const Axis& axis : axes_of(rule.axes)) {
    if (axis.get(before) != axis.get(after)) axis.set(rule.axes, axis.get(after));
  }
}

void add_loss_scaling(const ProbeContext& context, Scripts& scripts) {
  if (!context.can.has(Ability::loss_scaling))
    return scripts.push_back(not_run("options/grad-scale", lacks("loss_scaling")));
  scale_gradients(scripts.emplace_back(context.maker.script(
      "options/grad-scale", "the gradients are scaled", context.loud, Data::ordinary, {{67}}, 4)));
}

std::string clauses_of(const std::vector<Variation>& chosen) {
  std::vector<std::string> clauses;
  std::ranges::transform(chosen, std::back_inserter(clauses), &Variation::clause);
  return join(clauses, " and ");
}

Script plain_run(const ProbeContext& context, const std::string& id, const std::string& condition,
                 const Rule& rule, Data data, std::size_t steps) {
  const bool is_a_matrix = rule.has_rows() || (context.can.any_shape && reads_the_rank(rule));
  std::vector<io::Shape> shapes{is_a_matrix ? io::Shape{7, 11} : io::Shape{67}};
  if (routes_vectors(context) && context.can.tensor_lists) shapes.push_back({67});
  return context.maker.with_vectors().script(id, condition, rule, data, shapes, steps);
}

}  // namespace

bool is_contradictory(const Rule& rule) {
  if (rule.formula) {
    // One argument chooses among the words of an alias.
    return std::ranges::any_of(entries(rule.formula->dialect.aliases),
                               [&](const Assignment& alias) {
                                 const auto is_on = [&](const std::string& word) {
                                   return rule.options.contains(word) && rule.options.at(word);
                                 };
                                 return std::ranges::count_if(split(alias.value, '|'), is_on) > 1;
                               });
  }
  const bool no_momentum = rule[Setting::momentum] == 0;
  const bool dampened = rule[Setting::dampening] != 0;
  const auto relative = rule.options.find("relative_step");
  return (rule.axes.momentum == Momentum::nesterov && (no_momentum || dampened)) ||
         (no_momentum && dampened) ||
         (relative != rule.options.end() && !relative->second && rule.options.at("warmup_init"));
}

std::vector<Variation> variations_of(const Rule& rule) {
  std::vector<Variation> all;
  using enum Setting;
  std::vector<Setting> varied{weight_decay,        momentum,   dampening, lr_decay, eps, eps_root,
                              initial_accumulator, post_decay, beta1};
  if (rule.formula) varied.assign(kSettings.begin() + 1, kSettings.end());
  for (const Setting setting : varied) {
    const std::string name = rule.name_of(setting);
    if (!dialect_of(rule).takes(name) || !uses(rule, setting) ||
        rule.kind_of(setting) == Kind::size)
      continue;
    const auto turn_on = [=](Rule& r) { r.settings[setting] = loud_value(r, setting); };
    const auto turn_off = [=](Rule& r) { r.settings[setting] = {}; };
    if (rule[setting] == 0) {
      all.push_back({name, name + " is set", true, turn_on, turn_off});
    } else if (setting == weight_decay || setting == momentum) {
      all.push_back({"no-" + name, name + " is 0", false, turn_off, turn_on});
    }
  }
  for (const auto& [option, on] : rule.options) {
    if (!dialect_of(rule).takes(option)) continue;  // its formula has it built in
    const auto flipped = [option = option](Rule& r) { flip(r, option); };
    all.push_back(
        {(on ? "no-" : "") + option, option + (on ? " is off" : " is on"), true, flipped, flipped});
  }
  all.resize(std::min(all.size(), kMostVariations));
  return all;
}

Rule varied(Rule rule, const std::vector<Variation>& chosen) {
  for (const Variation& variation : chosen) variation.apply(rule);
  return rule;
}

Scripts options_family(const ProbeContext& context) {
  Scripts scripts;
  const std::vector<Variation> all = variations_of(context.rule);
  const auto add = [&](const std::string& name, const std::vector<Variation>& chosen) {
    const Rule rule = varied(context.loud, chosen);
    if (!is_contradictory(rule))
      scripts.push_back(
          plain_run(context, "options/" + name, clauses_of(chosen), rule, Data::ordinary, 6));
  };
  for (const Variation& one : all) add(one.name, {one});
  for (std::size_t k = 0; k < all.size(); ++k) {
    for (std::size_t l = k + 1; l < all.size(); ++l)
      add(all[k].name + "+" + all[l].name, {all[k], all[l]});
  }
  add_loss_scaling(context, scripts);
  return scripts;
}

Scripts further_runs_of(const ProbeContext& context, const Variation& variation) {
  Scripts scripts;
  for (const Rule* rule : {&context.loud, &context.rule}) {
    scripts.push_back(plain_run(context, "options/" + variation.name, variation.clause,
                                varied(*rule, {variation}), Data::mixed, 24));
  }
  const Format format = context.maker.format();
  const int far = far_exponent(format);
  for (const int exponent : {far, -far}) {
    Script& script =
        scripts.emplace_back(plain_run(context, "options/" + variation.name, variation.clause,
                                       varied(context.loud, {variation}), Data::ordinary, 6));
    for (Script::Step& step : script.steps) {
      for (Tensor& grad : step.grads)
        for (double& g : grad.values) g = round_to(format, std::ldexp(g, exponent));
    }
  }
  return scripts;
}

Scripts all_options_family(const ProbeContext& context) {
  if (context.followed.empty()) return {};
  ProbeContext all = context;
  all.rule = varied(context.rule, context.followed);
  all.loud = varied(context.loud, context.followed);
  all.can.compiles_each_shape = true;  // twelve lengths, and not the sweep
  const std::string clauses = clauses_of(context.followed);
  Scripts scripts{plain_run(all, "all-options/plain", clauses, all.loud, Data::ordinary, 6)};
  for (const auto family : {branches_family, sizes_family, storage_family, lists_family,
                            events_family, resume_family}) {
    for (Script& script : family(all)) {
      const bool is_a_length = script.name == "twelve-lengths";
      const bool compiles_little =
          script.id() == "sizes/large" || script.family == "resume" || script.family == "branches";
      if (!script.not_run.empty() || script.placements[0].grad == Layout::sparse ||
          (context.can.compiles_each_shape && !compiles_little))
        continue;
      script.repeats = is_a_length ? "sizes/1-to-130" : script.id();
      script.name = std::exchange(script.family, "all-options");
      script.condition += ", and " + clauses;
      scripts.push_back(std::move(script));
    }
  }
  return scripts;
}

}  // namespace truestep::oracle
