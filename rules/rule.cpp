#include "truestep/rules/rule.h"

#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"

namespace truestep {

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
  for (const Setting setting : kSettings) validate(setting, rule.settings[setting]);
}

Axes active_axes(const Rule& rule) {
  Axes axes = rule.axes;
  if (rule[Setting::momentum] == 0 &&
      (rule[Setting::dampening] == 0 || find_dialect(rule.dialect).skips_zero_momentum())) {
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
