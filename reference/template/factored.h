#pragma once

// Adafactor's template: one step of a whole tensor, in every library's form. It is written over the
// same scalar algebra A and element primitives O as the element-wise template, and a few more.

#include <optional>
#include <vector>

#include "truestep/rules/state.h"

namespace truestep::reference {

struct FactoredPlan {
  Axes axes;
  Settings settings;
  std::int64_t t = 1;
  std::optional<FactoredAxes> factors;
  bool clips = false;
  double rate_scale = 1;  ///< on the relative step, for a rival
};

inline FactoredPlan plan_factored(Rule rule, const Settings& settings, std::int64_t t,
                                  Format format, const std::vector<std::size_t>& shape) {
  rule.settings = settings;
  FactoredPlan plan{active_axes(rule), settings, t, factors_of(rule, shape),
                    rule[Setting::clip_threshold] != 0};
  plan.settings[Setting::eps] = factored_eps(rule.axes, settings, format);
  return plan;
}

template <class A, class O, class V>
class FactoredStep {
  using Scalar = typename A::Scalar;
  using Values = std::vector<V>;

 public:
  FactoredStep(A& algebra, O& ops, const FactoredPlan& plan, PerSlot<Values>& state)
      : a_(algebra), o_(ops), plan_(plan), axes_(plan.axes), state_(state) {}

  /// Replaces x and the state.
  void take(Values& x, Values g) {
    if (axes_.direction == Direction::maximize) {
      for (V& entry : g) entry = o_.let("g", o_.negate(entry));
    }
    const Values h = divisors(g);
    Scalar step = a_.named("alpha", step_size(x));
    const auto shrink = a_.factor(decay_rate(step));
    if (plan_.clips) step = a_.over(step, a_.named("clip", clipping(g, h)));
    const auto factor = a_.ratio_factor(step);
    const auto beta1 = a_.weight(get(Setting::beta1));
    for (std::size_t i = 0; i < x.size(); ++i) {
      V move = o_.ratio(factor, g[i], h[i]);
      if (axes_.averages_gradient()) move = averaged(Slot::m, i, beta1, move);
      auto next = o_.begin_sum(x[i]);
      if (axes_.decay != Decay::none) o_.subtract_decay(next, o_.scale(shrink, x[i]));
      o_.subtract(next, move);
      x[i] = o_.store_param(o_.end_sum(next));
    }
  }

 private:
  Scalar get(Setting setting) { return a_.setting(setting, plan_.settings[setting]); }
  Scalar t() { return a_.step_count(plan_.t, 0); }

  V averaged(Slot slot, std::size_t i, const typename A::Weight& beta, const V& fresh) {
    PerSlot<V> kept;
    V result = o_.keep(kept, slot, o_.ema(beta, state_[slot][i], fresh));
    state_[slot][i] = kept[slot];
    return result;
  }

  Values means(const char* over, const Values& values, const Line& line) {
    std::vector<Values> terms(values.size() / line.length);
    for (std::size_t i = 0; i < values.size(); ++i) {
      terms[line.dropped_from(i)].push_back(values[i]);
    }
    Values result;
    for (const Values& group : terms) result.push_back(o_.mean(over, group));
    return result;
  }

  Values averaged(Slot slot, const typename A::Weight& beta, Values fresh) {
    for (std::size_t i = 0; i < fresh.size(); ++i) fresh[i] = averaged(slot, i, beta, fresh[i]);
    return fresh;
  }

  // V = row col / mean(row)
  Values factored_average(const typename A::Weight& beta, Values q, const Scalar& eps) {
    const FactoredAxes& f = plan_.factors.value();
    const Values row = averaged(Slot::row, beta, means("_of_its_row", q, f.along_row));
    const Values col = averaged(Slot::col, beta, means("_of_its_column", q, f.along_col));
    Values level = means("", row, f.across_rows);
    if (axes_.floor == Floor::clamped) {
      for (V& entry : level) entry = o_.max(entry, o_.spread(eps));
    }
    std::vector<typename A::Factor> by_col;
    for (const V& entry : col) by_col.push_back(a_.ratio_factor(a_.scalar(entry)));
    for (std::size_t i = 0; i < q.size(); ++i) {
      const std::size_t r = f.along_row.dropped_from(i);
      q[i] = o_.let("V", o_.ratio(by_col[f.along_col.dropped_from(i)], row[r],
                                  level[f.across_rows.dropped_from(r)]));
    }
    return q;
  }

  Values divisors(const Values& g) {
    const Scalar eps = a_.addend(get(Setting::eps), a_.one());
    const Scalar fresh = a_.over(a_.one(), a_.power(t(), get(Setting::beta2_power)));
    const auto beta = a_.weight(a_.named("beta2_t", a_.complement(fresh)));
    const bool added = axes_.floor == Floor::added;
    Values q;
    for (const V& entry : g) {
      q.push_back(o_.let("q", added ? o_.add(o_.square(entry), o_.spread(eps)) : o_.square(entry)));
    }
    Values h = plan_.factors ? factored_average(beta, q, eps) : averaged(Slot::v, beta, q);
    for (V& entry : h) {
      entry = o_.let_divisor(o_.root(added ? entry : o_.max(entry, o_.square(o_.spread(eps)))));
    }
    return h;
  }

  Scalar root_mean(const Values& squares) { return a_.root(a_.scalar(o_.mean("", squares))); }

  Scalar clipping(const Values& g, const Values& h) {
    const auto unit = a_.ratio_factor(a_.one());
    Values squares;
    for (std::size_t i = 0; i < g.size(); ++i) {
      squares.push_back(o_.square_for_the_mean(o_.ratio(unit, g[i], h[i]), g[i]));
    }
    return a_.greatest(a_.one(), a_.over(root_mean(squares), get(Setting::clip_threshold)));
  }

  Scalar decay_rate(const Scalar& step) {
    const Scalar by = axes_.decay_scale == DecayScale::step ? step
                      : axes_.decay_scale == DecayScale::lr ? get(Setting::lr)
                                                            : a_.one();
    return a_.times(by, get(Setting::weight_decay));
  }

  Scalar step_size(const Values& x) {
    Scalar rate = axes_.step_size == StepSize::warm_up
                      ? a_.times(a_.constant(Number::decimal("1e-6")), t())
                      : get(Setting::lr);
    if (axes_.step_size != StepSize::lr) rate = a_.least(rate, a_.over(a_.one(), a_.root(t())));
    if (plan_.rate_scale != 1) rate = a_.times(rate, a_.constant(Number::binary(plan_.rate_scale)));
    if (axes_.parameter_scale == ParameterScale::off) return rate;

    const bool decayed =
        axes_.parameter_scale == ParameterScale::after_decay && axes_.decay != Decay::none;
    const auto shrink = a_.factor(decay_rate(rate));
    Values squares;
    for (const V& entry : x) {
      squares.push_back(
          o_.square(decayed ? o_.mix(entry, o_.negate(o_.scale(shrink, entry))) : entry));
    }
    return a_.times(rate, a_.greatest(get(Setting::min_scale), root_mean(squares)));
  }

  A& a_;
  O& o_;
  const FactoredPlan& plan_;
  const Axes& axes_;
  PerSlot<Values>& state_;
};

}  // namespace truestep::reference
