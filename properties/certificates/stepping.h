#pragma once

// The library template on one coordinate, in any arithmetic.

#include "truestep/properties/case.h"
#include "truestep/reference/template/update.h"
#include "truestep/reference/template_optimizer.h"

namespace truestep::properties {

using reference::initial_state;

template <class A>
reference::Coefficients<A> coefficients_at(A algebra, const Rule& rule, const Settings& settings,
                                           std::int64_t t) {
  const reference::Plan plan = reference::plan_step(rule, rule.axes, settings, t, t == 1);
  return reference::coefficients(algebra, rule, settings, plan);
}

template <class Ops, class K, class S>
S stepped(const K& k, const S& x, const S& g, PerSlot<S>& state) {
  Ops ops;
  return reference::update(ops, k, x, g, S(g * g), state);
}

/// With eta = 1 and no set. Without weight decay, a step from 0 is then the move per unit of eta.
inline Case per_unit_step(Case instance) {
  instance.rule.settings[Setting::lr] = Number::binary(1);
  instance.rule.schedule = Schedule::constant;
  instance.rule.set = {};
  return instance;
}

}  // namespace truestep::properties
