#include "truestep/properties/certificates/intervals.h"
#include "truestep/properties/scalars.h"

namespace truestep::properties {

Walk enclose_walk(const Rule& rule, const Spikes& spikes) {
  const Case unit = per_unit_step({rule});
  IntervalStep step(unit.rule, unit.rule.settings, 1);
  const auto move = [&](double g) {
    PerSlot<Interval> state = initial_state<Interval>(rule);
    return step(Interval(0), Interval(g), state);
  };
  const Interval p = (1 + Interval(spikes.mean)) / (Interval(spikes.c) + 1);
  const Interval rare = move(spikes.c);
  const Interval usual = move(-1);
  return {enclosure_of(p * rare + (1 - p) * usual),
          enclosure_of(p * (1 - p) * square<Interval>(usual - rare))};
}

// With B_j = 1 if the gradient j steps ago was C, the move is 1/H - (C + 1) sum (1 - b1) b1^j
// B_j/H. 1/H is convex in v, whose mean is E g^2. And B_j = 1 makes v at least (1 - b2) b2^j C^2.
// Bias correction tends to 1, so it does not show in the steady state.
std::optional<Enclosure> drift_floor(const Rule& rule, const Spikes& spikes) {
  const Axes axes = active_axes(rule);
  if ((axes.numerator != Numerator::gradient && axes.numerator != Numerator::ema) ||
      axes.accumulator != Accumulator::ema || axes.maximum != Maximum::none ||
      axes.momentum != Momentum::none || axes.decay != Decay::none ||
      axes.direction != Direction::minimize || rule.beta1_schedule != Schedule::constant ||
      rule[Setting::post_decay] != 0 || axes.factored) {
    return std::nullopt;
  }
  const auto get = [&](Setting setting) { return effective<Interval>(rule, setting); };
  const Interval beta1 = get(Setting::beta1);
  const Interval beta2 = get(Setting::beta2);
  const Interval gamma = get(Setting::gamma);
  Interval k = 1;
  if (!is_zero(beta1)) {
    const Interval fading = interval_power(beta2, gamma / 2);
    if (!is_positive(fading - beta1)) return std::nullopt;
    k = (1 - beta1) / (1 - beta1 / fading);
  }
  const Interval c = spikes.c;
  const Interval weight = 1 + Interval(spikes.mean);
  const Interval inside = axes.eps == EpsPlace::inside ? get(Setting::eps) : 0;
  const Interval outside = axes.eps == EpsPlace::outside ? get(Setting::eps) : 0;
  const Interval typical = sqrt(1 + weight * (c - 1) + inside + get(Setting::eps_root)) + outside;
  return enclosure_of(interval_power(typical, -gamma) -
                      weight * k * interval_power((1 - beta2) * c * c, -gamma / 2));
}

}  // namespace truestep::properties
