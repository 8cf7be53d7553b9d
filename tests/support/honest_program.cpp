#include "honest_program.h"

#include <algorithm>
#include <utility>

#include "support/memory.h"

namespace truestep::testing {

HonestProgram::HonestProgram(const Rule& rule, Format storage, std::int64_t t, std::uint64_t seed)
    : rule_(rule),
      axes_(active_axes(rule)),
      storage_(storage),
      t_(t),
      m_(rule.profile.compute_for(storage), seed, rule.profile.approximate),
      noise_(Dice(seed).bits() + Dice(t).bits()) {}

bool HonestProgram::has_wide_scalars() const {
  return rule_.profile.scalars == Format::float64 &&
         rule_.profile.compute_for(storage_) != Format::float64;
}

double HonestProgram::stored(Format format, Rounding rounding, double value) {
  if (rounding == Rounding::nearest || format == Format::float64) return round_to(format, value);
  return directed(format, value, rounding == Rounding::stochastic ? noise_.uniform() : 0);
}

// In double and rounded once, or from the rounded value.
double HonestProgram::complement(double exact) {
  return scalar(1 - (has_wide_scalars() || m_.dice.coin() ? exact : scalar(exact)));
}

HonestProgram::Weights HonestProgram::weights(Setting setting) {
  double beta = rule_[setting];
  if (setting == Setting::beta1 && rule_.beta1_schedule == Schedule::inverse) {
    beta = (m_.dice.coin() ? beta : scalar(beta)) / static_cast<double>(t_);
  }
  const double rest = complement(beta);
  return {!has_wide_scalars() && m_.dice.one_in(4) && rule_.beta1_schedule == Schedule::constant
              ? scalar(1 - scalar(1 - beta))
              : scalar(beta),
          rest};
}

double HonestProgram::correction(Setting beta, std::int64_t ahead) {
  const std::size_t form = m_.dice.below(4);
  const std::int64_t steps = t_ + ahead - (axes_.correction == Correction::lagged ? 1 : 0);
  const auto count = static_cast<double>(steps);
  if (steps == 0) return 1;
  if (form == 0 || has_wide_scalars()) return scalar(1 - std::pow(rule_[beta], count));
  double power = 1;
  if (form == 1) power = std::pow(get(beta), count);
  if (form == 2) power = std::exp(scalar(count * scalar(std::log(get(beta)))));
  for (std::int64_t i = 0; form == 3 && i < steps; ++i) power = scalar(power * get(beta));
  return scalar(1 - scalar(power));
}

Factors HonestProgram::learning_rate() {
  const auto t = static_cast<double>(t_);
  const double count =
      rule_.schedule == Schedule::fixed_horizon ? static_cast<double>(rule_.horizon) : t;
  const double divisor = rule_.schedule == Schedule::constant  ? 1
                         : rule_.schedule == Schedule::inverse ? count
                                                               : std::sqrt(count);
  const double decay = rule_[Setting::lr_decay];
  if (m_.dice.coin())
    return Factors().times(scalar(rule_[Setting::lr] / divisor / (1 + (t - 1) * decay)));
  Factors lr = Factors().times(get(Setting::lr));
  if (rule_.schedule != Schedule::constant) lr = lr.over(scalar(divisor));
  if (decay != 0) lr = lr.over(m_.sum({{1}, {scalar(t - 1), scalar(decay)}}));
  return lr;
}

double HonestProgram::average(Weights w, double s, Term z) {
  const std::size_t form = m_.dice.below(has_wide_scalars() && w.rest < 0.5 ? 2 : 3);
  if (form == 0)
    return m_.sum({{w.beta, s}, m_.product(Factors().times(w.rest).times(z.a).times(z.b))});
  if (form == 1) return m_.sum({{s}, {w.rest, m_.sum({z, {-s}})}});
  return m_.sum({z, {w.beta, m_.sum({{s}, -z})}});
}

// The step goes on with the value in the register, or reads back what was stored.
double HonestProgram::keep(PerSlot<double>& state, Slot slot, double value) {
  const Format format = rule_.profile.state[slot].value_or(storage_);
  const bool rounds = !holds(format, rule_.profile.compute_for(storage_));
  state[slot] = stored(format, rounds ? rule_.profile.state_store() : Rounding::nearest,
                       m_.dice.coin() ? value : m_.spill(value));
  return m_.dice.one_in(4) ? m_.round(state[slot]) : value;
}

double HonestProgram::gradient(double x, double grad) {
  const double g = m_.round(axes_.direction == Direction::maximize ? -grad : grad);
  return axes_.decay == Decay::l2 ? m_.sum({{g}, {get(Setting::weight_decay), m_.round(x)}}) : g;
}

double HonestProgram::accumulated(double x, double g) {
  return axes_.decay == Decay::l2_squares ? m_.sum({{g}, {get(Setting::weight_decay), m_.round(x)}})
                                          : g;
}

double HonestProgram::add_norm(double v, const std::vector<double>& gradients) {
  const std::size_t form = m_.dice.below(3);
  std::vector<double> lanes(form == 0 ? 1 : 1 + m_.dice.below(16));
  if (form == 0) lanes[0] = m_.round(v);
  for (std::size_t i = 0; i < gradients.size(); ++i) {
    double& lane = lanes[i % lanes.size()];
    lane = m_.sum({{lane}, {gradients[i], gradients[i]}});
  }
  double total = 0;
  for (const double lane : lanes) total = m_.round(total + lane);
  if (form == 0) return total;
  return m_.sum({{m_.round(v)}, form == 1 ? Term{total} : Term{m_.root(total), m_.root(total)}});
}

double HonestProgram::numerator(double g, PerSlot<double>& state, Factors& direction) {
  if (axes_.numerator == Numerator::gradient) return g;
  const Weights w = weights(Setting::beta1);
  const double old = m_.round(state[Slot::m]);
  const double mean = average(w, old, {g});
  if (axes_.numerator == Numerator::sign) {
    keep(state, Slot::m, average(weights(Setting::beta2), old, {g}));
    if (mean != 0) return std::isnan(mean) ? mean : std::copysign(1.0, mean);
    return axes_.sign_of_zero == SignOfZero::zero   ? 0
           : axes_.sign_of_zero == SignOfZero::plus ? 1
                                                    : -1;
  }
  const double m = keep(state, Slot::m, mean);
  const double c1 = axes_.corrects_m() ? correction(Setting::beta1, 0) : 1;
  if (axes_.numerator == Numerator::ema) {
    if (c1 != 1) direction = direction.over(c1);
    return m;
  }
  const double beta1 =
      scalar(rule_[Setting::beta1] /
             (rule_.beta1_schedule == Schedule::inverse ? static_cast<double>(t_) : 1));
  const double next = axes_.corrects_m() ? correction(Setting::beta1, 1) : 1;
  const auto corrected = [&](const Factors& term, double by) {
    return m_.product(axes_.corrects_m() ? term.over(by) : term);
  };
  const Term ahead = corrected(Factors().times(beta1).times(m), next);
  return m_.sum({ahead, corrected(Factors().times(w.rest).times(g), c1)});
}

double HonestProgram::second_moment(double g, double v_plus_norm, PerSlot<double>& state) {
  const double old = m_.round(state[Slot::v]);
  if (axes_.accumulator == Accumulator::norm) return keep(state, Slot::v, v_plus_norm);
  if (axes_.accumulator == Accumulator::sum) return keep(state, Slot::v, m_.sum({{old}, {g, g}}));
  return keep(state, Slot::v, average(weights(Setting::beta2), old, {g, g}));
}

void HonestProgram::divide(double g, double v_plus_norm, PerSlot<double>& state,
                           Factors& direction) {
  const double c2 = axes_.corrects_v() ? correction(Setting::beta2, 0) : 1;
  const auto corrected = [&](double a) {
    return c2 == 1 ? a : m_.value(m_.product(Factors().times(a).over(c2)));
  };
  double s = second_moment(g, v_plus_norm, state);
  Term subtracted;
  bool is_hat = false;
  const auto convert = [&](bool hat) {
    if (hat == is_hat || c2 == 1) return;
    s = m_.sum({{s}, std::exchange(subtracted, {})});
    s = hat ? corrected(s) : m_.round(s * c2);
    is_hat = hat;
  };
  if (axes_.accumulator == Accumulator::centered) {
    const double old = m_.round(state[Slot::mean]);
    const double mean =
        corrected(keep(state, Slot::mean, average(weights(Setting::beta2), old, {g})));
    convert(true);
    subtracted = {-mean, mean};
  }
  if (axes_.maximum != Maximum::none) {
    convert(axes_.maximum == Maximum::hat);
    s = m_.sum({{s}, std::exchange(subtracted, {})});
    s = keep(state, Slot::vmax, std::max(s, m_.round(state[Slot::vmax])));
  }

  // The hat form may divide by c2 under the root, divide the root, or move sqrt(c2) to the top.
  const bool hat = axes_.eps_scale == EpsScale::hat;
  const double root_c2 = m_.root(c2);
  const double outside = axes_.eps == EpsPlace::outside ? get(Setting::eps) : 0;
  const double inside =
      m_.sum({{axes_.eps == EpsPlace::inside ? get(Setting::eps) : 0}, {get(Setting::eps_root)}});
  const std::size_t form = hat && !is_hat && axes_.power == Power::one ? m_.dice.below(3) : 0;
  if (form == 0) convert(hat);
  const double root = m_.root(m_.sum({{s}, subtracted, {inside, form == 0 ? 1 : c2}}));
  double h = form == 1 ? m_.sum({m_.product(Factors().times(root).over(root_c2)), {outside}})
                       : m_.sum({{root}, {outside, form == 2 ? root_c2 : 1}});
  if (c2 != 1 && (form == 2 || !hat || axes_.power == Power::gamma))
    direction = direction.times(root_c2);
  if (axes_.power == Power::gamma) {
    const double gamma = get(Setting::gamma);
    h = m_.round(m_.dice.coin() ? std::pow(h, gamma)
                                : std::exp(m_.round(gamma * m_.round(std::log(h)))));
    if (hat && c2 != 1) direction = direction.over(m_.round(std::pow(root_c2, gamma)));
  }
  direction = direction.over(h);
}

double HonestProgram::whole(const Weight& weight) const {
  if (rule_.profile.master) return m_.round(weight.hidden);
  return m_.round(weight.visible + (rule_.profile.kahan ? weight.hidden : 0));
}

double HonestProgram::read(const Weight& weight) {
  return m_.dice.coin() ? m_.round(weight.visible) : whole(weight);
}

// A Kahan sum and a wide master copy take the change alone, where the rule's sum can give that.
HonestProgram::Origin HonestProgram::origin_of(const Weight& weight) {
  const Profile& profile = rule_.profile;
  if (!profile.master && !profile.kahan) return {whole(weight), whole(weight)};
  const bool is_one_sum = axes_.decay != Decay::post && rule_[Setting::post_decay] == 0 &&
                          rule_.set.kind != SetKind::box;
  if (is_one_sum && m_.dice.coin()) return {0, read(weight), true};
  return {whole(weight), read(weight)};
}

void HonestProgram::store(Weight& weight, const Origin& origin, double sum) {
  const Profile& profile = rule_.profile;
  if (m_.dice.coin()) sum = m_.spill(sum);
  if (profile.master) {
    weight.hidden = round_to(*profile.master, origin.yields_the_change ? weight.hidden + sum : sum);
    weight.visible = stored(storage_, profile.param_store(), weight.hidden);
  } else if (origin.yields_the_change) {  // Kahan's four operations, each in the parameter's format
    const double old = weight.visible;
    const double residual = round_to(storage_, weight.hidden + sum);
    weight.visible = stored(storage_, profile.param_store(), m_.spill(old + residual));
    weight.hidden = round_to(storage_, residual + round_to(storage_, old - weight.visible));
  } else {
    weight.visible = stored(storage_, profile.param_store(), sum);
    weight.hidden = round_to(storage_, sum - weight.visible);
  }
}

double HonestProgram::shrunk(const Origin& x, const Factors& rate, Term step, Term momentum_step) {
  if (x.base != x.read || m_.dice.coin())
    return m_.sum({{x.base}, -m_.product(rate.times(x.read)), -step, -momentum_step});
  return m_.sum({{m_.sum({{1}, -m_.product(rate)}), x.base}, -step, -momentum_step});
}

double HonestProgram::descend(Origin x, const Factors& lr, Term step, Term momentum_step) {
  if (axes_.decay != Decay::pre && axes_.decay != Decay::post)
    return m_.sum({{x.base}, -step, -momentum_step});
  if (axes_.decay == Decay::post) {
    x.read = x.base =
        m_.sum({{x.base}, -std::exchange(step, {}), -std::exchange(momentum_step, {})});
  }
  return shrunk(
      x, (axes_.decay_scale == DecayScale::lr ? lr : Factors()).times(get(Setting::weight_decay)),
      step, momentum_step);
}

void HonestProgram::step(Weight& weight, double g, double v_plus_norm, PerSlot<double>& state) {
  const Origin x = origin_of(weight);
  const Factors lr = learning_rate();
  Factors direction;
  const double n = numerator(g, state, direction);
  direction = direction.times(n);
  if (axes_.accumulator != Accumulator::none)
    divide(accumulated(x.read, g), v_plus_norm, state, direction);

  double next = 0;
  if (axes_.momentum != Momentum::none) {
    const bool inside = axes_.lr == LrPlace::inside;
    const bool seeded = t_ == 1 && axes_.first_step == FirstStep::seed;
    Factors fed = inside ? direction.times(lr) : direction;
    if (!seeded && rule_[Setting::dampening] != 0)
      fed = fed.times(complement(rule_[Setting::dampening]));
    const double mu = get(Setting::momentum);
    const double b =
        keep(state, Slot::buffer, m_.sum({{mu, m_.round(state[Slot::buffer])}, m_.product(fed)}));
    const Factors applied = (inside ? Factors() : lr).times(b);
    if (axes_.momentum == Momentum::heavy_ball) {
      next = descend(x, lr, m_.product(applied), {});
    } else if (inside || m_.dice.coin()) {
      const Term own = m_.product(direction.times(lr));
      next = descend(x, lr, own, m_.product(applied.times(mu)));
    } else {
      next = descend(x, lr, m_.product(lr.times(m_.sum({m_.product(direction), {mu, b}}))), {});
    }
  } else if (axes_.decay == Decay::pre && axes_.decay_scale == DecayScale::lr &&
             m_.dice.one_in(3)) {  // x - lr (d + wd x)
    const double total = m_.sum({m_.product(direction), {get(Setting::weight_decay), x.read}});
    next = m_.sum({{x.base}, -m_.product(lr.times(total))});
  } else {
    next = descend(x, lr, m_.product(direction.times(lr)), {});
  }
  if (rule_[Setting::post_decay] != 0)
    next = shrunk({next, next}, Factors().times(get(Setting::post_decay)), {}, {});
  if (rule_.set.kind == SetKind::box) {
    next = std::clamp(next, scalar(rule_.set.numbers[0].value()),
                      scalar(rule_.set.numbers[1].value()));
  }
  store(weight, x, next);
}

}  // namespace truestep::testing
