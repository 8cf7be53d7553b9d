#include "truestep/rules/rule.h"

#include <algorithm>

#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/text.h"

namespace truestep {

bool Rule::is_typed() const { return formula && formula->origin != formula::Origin::named; }

bool Rule::is_element_wise() const {
  if (profile.codec) return false;
  return formula ? formula->reductions.empty() && !formula->reads_the_shape()
                 : axes.is_element_wise();
}

bool Rule::has_global_norm() const {
  if (formula) return formula->has_global_reduction();
  return axes.accumulator == Accumulator::norm && norm_scope == NormScope::global;
}

bool Rule::has_rows() const {
  if (!formula) return axes.factored;
  return std::ranges::any_of(formula->reductions, [](const formula::Reduction& one) {
    return !formula::is_scalar(one.of_result);
  });
}

bool Rule::orthogonalises() const {
  return formula && std::ranges::any_of(formula->reductions, &formula::Reduction::is_an_iteration);
}

std::string Rule::name_of(Setting setting) const {
  return formula ? formula->settings[setting].name : to_string(setting);
}
std::string Rule::name_of(Slot slot) const {
  return formula ? formula->state[slot].name : to_string(slot);
}
Kind Rule::kind_of(Setting setting) const {
  return formula ? formula->settings[setting].kind : truestep::kind_of(setting);
}

bool uses(const Rule& rule, Setting setting) {
  return rule.formula ? !rule.formula->settings[setting].name.empty() : uses(rule.axes, setting);
}

bool is_active(const Rule& rule, Setting setting) {
  return rule.formula ? uses(rule, setting) : uses(active_axes(rule), setting);
}

bool starts_state(const Rule& rule, Setting setting) {
  if (rule.formula) return rule.formula->settings[setting].starts_state;
  return setting == Setting::initial_accumulator ||
         (setting == Setting::eps && rule.axes.start == Start::eps);
}

bool only_starts_state(const Rule& rule, Setting setting) {
  return rule.formula ? rule.formula->settings[setting].only_starts_state
                      : setting == Setting::initial_accumulator;
}

void validate(const Rule& rule, Setting setting, const Number& value) {
  if (!is_in_range(rule.kind_of(setting), value.value()))
    validate(rule.name_of(setting), rule.kind_of(setting), value);
}

void require_axes(const Rule& rule, std::string_view feature) {
  if (!rule.formula) return;
  throw Unsupported(
      std::string(feature) + " takes only rules on the axes, and " + quote(rule.dialect) +
      (rule.is_typed()               ? " is typed as a formula"
       : rule.formula->is_surrounded ? " has clipping, a schedule, a mask or lazy rows here"
                                     : " is a formula of the library"));
}

void require_an_lr(const Rule& rule) {
  if (rule.has_lr()) return;
  throw InputError(rule.dialect + " has no default learning rate: add lr=... to the rule");
}

void require_a_horizon(const Rule& rule) {
  if (rule.schedule != Schedule::fixed_horizon || rule.horizon >= 1) return;
  throw InputError("schedule=fixed-horizon needs the number of steps: add horizon=...");
}

void require_runnable(const Rule& rule) {
  require_an_lr(rule);
  require_a_horizon(rule);
  for (const Setting setting : kSettings) validate(rule, setting, rule.settings[setting]);
}

Axes active_axes(const Rule& rule) {
  Axes axes = rule.axes;
  if (rule[Setting::momentum] == 0 &&
      (rule[Setting::dampening] == 0 || dialect_of(rule).skips_zero_momentum())) {
    axes.momentum = Momentum::none;
  }
  if (rule[Setting::weight_decay] == 0) axes.decay = Decay::none;
  if (rule[Setting::eps] == 0) axes.eps = EpsPlace::none;
  if (rule[Setting::eps] == 0) axes.start = Start::zero;
  if (!axes.decouples_decay()) axes.decay_scale = DecayScale::lr;
  if (axes.factored && rule[Setting::beta1] == 0) axes.numerator = Numerator::gradient;
  return axes;
}

}  // namespace truestep
