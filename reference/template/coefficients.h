#pragma once

// The scalar half of the library template: what one step computes once for all elements.
// It is written over an algebra A, which gives it a meaning: exact, enclosed or printed.

#include "truestep/reference/template/plan.h"

namespace truestep::reference {

template <class A>
struct Coefficients {
  Plan plan;
  typename A::Weight beta1, beta2;
  typename A::Scalar eps_inside, eps_outside, gamma, low, high;
  typename A::Factor l2;              ///< wd
  typename A::Factor shrink;          ///< lr wd
  typename A::Factor post;            ///< post_decay
  typename A::Factor to_hat, to_raw;  ///< 1/c2 and c2
  typename A::Factor ahead, now;      ///< NAdam's weights on m and on g
  typename A::Factor step;            ///< on n/h, into the parameter
  typename A::Factor feed;            ///< on n/h, into the buffer
  typename A::Factor keep;            ///< on the buffer, into the buffer
  typename A::Factor apply;           ///< on the buffer, into the parameter
};

template <class A>
class CoefficientBuilder {
  using Scalar = typename A::Scalar;

 public:
  CoefficientBuilder(A& algebra, const Rule& rule, const Settings& settings, const Plan& plan)
      : a_(algebra), rule_(rule), settings_(settings), plan_(plan), axes_(plan.axes) {}

  Coefficients<A> build() {
    k_.plan = plan_;
    const Scalar lr = learning_rate();
    const Scalar from_m = numerator();
    const Scalar scale = a_.times(from_m, divisor());
    k_.step = quotient_factor(a_.times(lr, scale));
    if (axes_.momentum != Momentum::none) momentum(lr, scale);
    if (axes_.decay != Decay::none) {
      k_.l2 = a_.factor(get(Setting::weight_decay));
      k_.shrink = a_.factor(a_.times(axes_.decay_scale == DecayScale::lr ? lr : a_.one(),
                                     get(Setting::weight_decay)));
    }
    if (plan_.has_post_decay) k_.post = a_.factor(get(Setting::post_decay));
    if (plan_.boxed) {
      k_.low = a_.constant(rule_.set.numbers[0]);
      k_.high = a_.constant(rule_.set.numbers[1]);
    }
    return k_;
  }

 private:
  Scalar get(Setting setting) { return a_.setting(setting, settings_[setting]); }

  typename A::Factor quotient_factor(const Scalar& s) {
    return axes_.accumulator == Accumulator::none ? a_.factor(s) : a_.ratio_factor(s);
  }

  Scalar scheduled(const Scalar& s, Schedule schedule) {
    switch (schedule) {
      case Schedule::inverse_sqrt:
        return a_.over(s, a_.root(a_.step_count(plan_.t, 0)));
      case Schedule::fixed_horizon:
        return a_.over(s, a_.root(a_.horizon(rule_.horizon)));
      case Schedule::inverse:
        return a_.over(s, a_.step_count(plan_.t, 0));
      case Schedule::constant:
        break;
    }
    return s;
  }

  Scalar learning_rate() {
    Scalar lr = scheduled(get(Setting::lr), rule_.schedule);
    if (plan_.has_lr_decay) {
      const Scalar decayed = a_.times(a_.step_count(plan_.t, -1), get(Setting::lr_decay));
      lr = a_.over(lr, a_.plus(a_.one(), decayed));
    }
    return a_.named("lr_t", lr);
  }

  // 1 - beta^(t + ahead). A counter that starts at 0 leaves its first step uncorrected.
  Scalar correction(const char* name, Setting beta, int ahead = 0) {
    const int offset = ahead - (axes_.correction == Correction::lagged ? 1 : 0);
    if (offset < 0 && plan_.t + offset == 0) return a_.one();
    return a_.named(name, a_.correction(get(beta), plan_.t, offset));
  }

  // Returns the numerator's share of the factor on n/h.
  Scalar numerator() {
    if (axes_.numerator == Numerator::gradient) return a_.one();
    const Scalar beta1 = a_.named("beta1_t", scheduled(get(Setting::beta1), rule_.beta1_schedule));
    k_.beta1 = a_.weight(beta1);
    const Scalar c1 = axes_.corrects_m() ? correction("c1", Setting::beta1) : a_.one();
    if (axes_.numerator != Numerator::nadam) return a_.over(a_.one(), c1);
    const Scalar next = axes_.corrects_m() ? correction("c1_next", Setting::beta1, 1) : a_.one();
    k_.ahead = a_.factor(a_.over(beta1, next));
    k_.now = a_.factor(a_.over(a_.complement(beta1), c1));
    return a_.one();
  }

  // Returns the divisor's share of the factor on n/h.
  Scalar divisor() {
    if (uses(axes_, Setting::beta2)) k_.beta2 = a_.weight(get(Setting::beta2));
    if (axes_.accumulator == Accumulator::none) return a_.one();
    if (axes_.power == Power::gamma) k_.gamma = get(Setting::gamma);
    const Scalar c2 = axes_.corrects_v() ? correction("c2", Setting::beta2) : a_.one();
    Scalar root_c2 = axes_.corrects_v() ? a_.root(c2) : a_.one();
    k_.to_hat = a_.factor(a_.over(a_.one(), c2));
    k_.to_raw = a_.factor(c2);

    // d = (sqrt(c2)/c1) n / h_raw^gamma, and h_raw = sqrt(c2) h_hat.
    const bool hat = axes_.corrects_v() && axes_.eps_scale == EpsScale::hat;
    if (plan_.adds_inside()) k_.eps_inside = a_.addend(under_the_root(), hat ? c2 : a_.one());
    if (axes_.eps == EpsPlace::outside) {
      k_.eps_outside = a_.addend(get(Setting::eps), hat ? root_c2 : a_.one());
    }
    if (!hat) return root_c2;
    Scalar folded = a_.cancelling(root_c2);
    if (axes_.power == Power::one) return folded;
    return a_.times(folded, a_.over(root_c2, a_.power(root_c2, k_.gamma)));
  }

  Scalar under_the_root() {
    if (axes_.eps != EpsPlace::inside) return get(Setting::eps_root);
    if (!plan_.has_eps_root) return get(Setting::eps);
    return a_.plus(get(Setting::eps), get(Setting::eps_root));
  }

  void momentum(const Scalar& lr, const Scalar& scale) {
    const bool inside = axes_.lr == LrPlace::inside;
    Scalar feed = inside ? a_.times(lr, scale) : scale;
    if (plan_.has_dampening && !plan_.seeds_buffer) {
      feed = a_.times(a_.complement(get(Setting::dampening)), feed);
    }
    Scalar apply = inside ? a_.one() : lr;
    if (axes_.momentum == Momentum::nesterov) apply = a_.times(apply, get(Setting::momentum));
    k_.feed = quotient_factor(feed);
    k_.keep = a_.factor(get(Setting::momentum));
    k_.apply = a_.factor(apply);
  }

  A& a_;
  const Rule& rule_;
  const Settings& settings_;
  const Plan& plan_;
  const Axes& axes_;
  Coefficients<A> k_{};
};

template <class A>
Coefficients<A> coefficients(A& algebra, const Rule& rule, const Settings& settings,
                             const Plan& plan) {
  return CoefficientBuilder<A>(algebra, rule, settings, plan).build();
}

}  // namespace truestep::reference
