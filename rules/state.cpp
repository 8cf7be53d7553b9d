#include "truestep/rules/state.h"

#include "truestep/rules/formula/formula.h"

namespace truestep {

std::optional<formula::Grid> factors_of(const Rule& rule, const std::vector<std::size_t>& shape) {
  if (!state_shape(rule, Slot::row, shape)) return std::nullopt;
  return formula::formula_of(rule)->grid_for(shape);
}

bool keeps(const Rule& rule, Slot slot) {
  if (!rule.formula) return keeps(rule.axes, slot);
  return formula::has(
      for_a_run(*rule.formula, rule, rule.settings, formula::kEverySetting, nullptr).kept, slot);
}

std::optional<std::vector<std::size_t>> state_shape(const Rule& rule, Slot slot,
                                                    std::vector<std::size_t> shape,
                                                    formula::SettingSet varying) {
  if (!keeps(rule, slot)) return std::nullopt;
  const auto formula = formula::formula_of(rule);
  const formula::TensorFacts tensor{formula->grid_for(std::move(shape))};
  if (!formula::has(for_a_run(*formula, rule, rule.settings, varying, &tensor).kept, slot))
    return std::nullopt;
  return tensor.grid.shape_of(formula->state[slot].extent);
}

bool is_quantised(const Rule& rule, Slot slot, std::size_t size) {
  return rule.profile.codec && rule.profile.codec->quantises(size) &&
         formula::formula_of(rule)->state[slot].extent == formula::kElement;
}

bool is_never_negative(const Rule& rule, Slot slot) {
  return formula::formula_of(rule)->state[slot].is_never_negative;
}

std::optional<Slot> counting_array(const Rule& rule) {
  for (const Slot slot : kSlots) {
    if (!rule.formula || rule.name_of(slot).empty()) continue;
    const auto& use = rule.formula->state[slot];
    if (use.is_whole && use.extent == formula::kElement) return slot;
  }
  return std::nullopt;
}

bool affects_the_step(const Rule& rule, Slot slot) {
  if (rule.formula) {
    return !rule.formula->state[slot].is_output &&
           formula::has(for_a_run(*rule.formula, rule, rule.settings, 0, nullptr).kept, slot);
  }
  const Axes axes = active_axes(rule);
  const bool divides_by_one =
      axes.power == Power::gamma && rule[Setting::gamma] == 0 && !axes.factored;
  const bool is_in_the_divisor = slot == Slot::v || slot == Slot::vmax || slot == Slot::mean;
  return keeps(axes, slot) && !(divides_by_one && is_in_the_divisor);
}

Number initial_value(const Rule& rule, const Settings& settings, Slot slot) {
  if (rule.formula) {
    const formula::StateUse& use = rule.formula->state[slot];
    return use.starts_at_setting ? settings[*use.starts_at_setting] : use.starts_at;
  }
  const bool is_moment = slot == Slot::m || slot == Slot::v || slot == Slot::vmax;
  const Number& eps = settings[Setting::eps];
  if (rule.axes.start == Start::eps && eps.value() != 0 && is_moment) return eps;
  return slot == Slot::v ? settings[Setting::initial_accumulator] : Number();
}

bool has_a_plain_start(const Rule& rule, Slot slot) {
  return !rule.formula || rule.formula->state[slot].start == formula::kNone;
}

double starting_value(const Rule& rule, Slot slot, double x) {
  if (has_a_plain_start(rule, slot)) return initial_value(rule, rule.settings, slot).value();
  const formula::Formula& typed = *rule.formula;
  const formula::Id start = typed.state[slot].start;
  std::vector<double> values;
  typed.graph.evaluate(
      typed.graph.cone({&start, 1}),
      [&](const formula::Node& leaf) -> double {
        if (leaf.op == formula::Operator::option)
          return rule.options.at(typed.syntax.options[leaf.index].name) ? 1 : 0;
        return leaf.op == formula::Operator::setting ? rule[static_cast<Setting>(leaf.index)] : x;
      },
      values);
  return values[start];
}

}  // namespace truestep
