#include "truestep/fast/recipe.h"

#include "truestep/fast/buffers.h"
#include "truestep/fast/scalar.h"
#include "truestep/fast/storage.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_string.h"

namespace truestep::fast {
namespace {

void require(bool condition, const Rule& rule, const char* reason) {
  if (!condition) throw Unsupported("no kernel computes " + to_string(rule) + ": " + reason);
}

// A value that is appended to an axis has no kernel until it is named here.
bool knows_every_value(const Axes& axes) {
  return axes.numerator <= Numerator::nadam && axes.accumulator <= Accumulator::norm &&
         axes.maximum <= Maximum::hat && axes.correction <= Correction::v_only &&
         axes.eps <= EpsPlace::inside && axes.eps_scale <= EpsScale::raw &&
         axes.power <= Power::gamma && axes.momentum <= Momentum::nesterov &&
         axes.first_step <= FirstStep::seed && axes.decay <= Decay::l2_squares &&
         axes.direction <= Direction::maximize;
}

void require_common_parts(const Rule& rule, const Axes& axes) {
  require(knows_every_value(axes), rule, "one of its axes has a value that no kernel has");
  const Profile& profile = rule.profile;
  require(profile.rounding != Rounding::truncate && profile.state_rounding != Rounding::truncate,
          rule, "the kernels round to nearest or stochastically");
  require(!profile.kahan && profile.master.value_or(Format::float32) == Format::float32, rule,
          "the kernels' only hidden part of a parameter is master=float32");
  require(!profile.codec, rule, "the kernels do not quantise their state");
  require(profile.sum_depth == 0, rule, "the kernels choose their own order of summation");
  require(rule.set.is_element_wise(), rule, "the kernels project onto a box only");
  require(!axes.factored && axes.start == Start::zero, rule, "its state is not the kernels'");
  require(axes.decay != Decay::post && axes.decay != Decay::l2_squares &&
              axes.decay_scale == DecayScale::lr && rule[Setting::post_decay] == 0,
          rule, "its decay is not PyTorch's");
  require(rule[Setting::eps_root] == 0, rule, "it has eps_root");
}

Body adam_body(const Rule& rule, const Axes& axes, IdleState given) {
  const bool powered = axes.power == Power::gamma;
  require(axes.accumulator == Accumulator::ema, rule, "its accumulator is not Adam's");
  require(axes.correction == Correction::off ||
              (axes.correction == Correction::on && axes.eps_scale == EpsScale::hat &&
               axes.maximum != Maximum::hat && axes.eps != EpsPlace::inside && !powered),
          rule, "its bias correction is not PyTorch's");
  if (powered && rule[Setting::gamma] == 0 && !given.v) return Body::averaged;
  const bool has_maximum = axes.maximum != Maximum::none;
  if (powered && rule[Setting::gamma] != 1) return has_maximum ? Body::adamix_max : Body::adamix;
  return has_maximum ? Body::amsgrad : Body::adam;
}

Body body_for(const Rule& rule, const Axes& axes, IdleState given) {
  const bool buffered = axes.momentum != Momentum::none;
  require(!buffered || (axes.numerator == Numerator::gradient && axes.lr == LrPlace::outside &&
                        (axes.accumulator == Accumulator::none || axes.averages_square())),
          rule, "its momentum is not PyTorch's");
  if (axes.numerator == Numerator::ema) return adam_body(rule, axes, given);
  if (axes.numerator == Numerator::sign) {
    require(axes.accumulator == Accumulator::none && axes.sign_of_zero == SignOfZero::zero, rule,
            "its sign is not Lion's");
    return Body::lion;
  }
  require(axes.numerator == Numerator::gradient && axes.maximum == Maximum::none &&
              !axes.corrects_v() && axes.power == Power::one,
          rule, "there are kernels for the paper. rules, PyTorch's element-wise ones and Lion");
  switch (axes.accumulator) {
    case Accumulator::sum:
      return Body::adagrad;
    case Accumulator::norm:
      require(axes.decay != Decay::l2, rule, "its norm includes weight decay");
      return Body::adagrad_scalar;
    case Accumulator::ema:
      return buffered ? Body::rmsprop_momentum : Body::rmsprop;
    case Accumulator::centered:
      return buffered ? Body::centered_momentum : Body::centered;
    default:  // none, since knows_every_value has refused the rest
      return buffered ? Body::momentum : Body::sgd;
  }
}

Exponent exponent_of(double gamma) {
  if (gamma == 0) return Exponent::zero;
  if (gamma == 0.25) return Exponent::quarter;
  if (gamma == 0.5) return Exponent::half;
  return gamma == 0.75 ? Exponent::three_quarters : Exponent::general;
}

}  // namespace

Recipe recipe_for(const Rule& rule, IdleState given) {
  require_axes(rule, "a built-in kernel");
  Axes axes = active_axes(rule);
  if (given.buffer && axes.momentum != rule.axes.momentum &&
      !find_dialect(rule.dialect).skips_zero_momentum()) {
    axes.momentum = rule.axes.momentum;
  }
  require_common_parts(rule, axes);
  const Profile& profile = rule.profile;
  const bool boxed = rule.set.kind == SetKind::box;
  const double eps = uses(axes, Setting::eps) ? rule[Setting::eps] : 0;
  return {.branches = {.body = body_for(rule, axes, given),
                       .exponent = exponent_of(rule[Setting::gamma]),
                       .adds_decay = axes.decay == Decay::l2,
                       .nesterov = axes.momentum == Momentum::nesterov,
                       .boxed = boxed,
                       .stochastic_param = rounds_params_at_random(profile),
                       .stochastic_state = rounds_state_at_random(profile)},
          .maximizes = axes.direction == Direction::maximize,
          .corrects_m = axes.corrects_m(),
          .corrects_v = axes.corrects_v(),
          .seeds_buffer = axes.first_step == FirstStep::seed,
          .schedule = rule.schedule,
          .beta1_schedule = rule.beta1_schedule,
          .horizon = rule.horizon,
          .lr = rule[Setting::lr],
          .lr_decay = rule[Setting::lr_decay],
          .beta1 = rule[Setting::beta1],
          .beta2 = rule[Setting::beta2],
          .eps_inside = axes.eps == EpsPlace::inside ? eps : 0,
          .eps_outside = axes.eps == EpsPlace::outside ? eps : 0,
          .gamma = rule[Setting::gamma],
          .added_decay = axes.decay == Decay::l2 ? rule[Setting::weight_decay] : 0,
          .decoupled_decay = axes.decay == Decay::pre ? rule[Setting::weight_decay] : 0,
          .momentum = rule[Setting::momentum],
          .dampening = rule[Setting::dampening],
          .low = boxed ? rule.set.numbers[0].value() : 0,
          .high = boxed ? rule.set.numbers[1].value() : 0};
}

void require_profile(const Rule& rule, Format param) {
  const Profile& profile = rule.profile;
  const bool is_double = param == Format::float64;
  require(profile.compute_for(param) == (is_double ? param : Format::float32), rule,
          "the kernels compute in float64 for float64 parameters, and in float32 for the rest");
  for (const Slot slot : kElementSlots) {
    require(!keeps(rule.axes, slot) ||
                (state_format_of(rule, slot, param) == Format::float64) == is_double,
            rule, "float64 parameters have float64 state, and no others do");
  }
  require(!is_double || !profile.master, rule, "a float64 parameter has no master copy");
}

template <class T>
Coefficients<T> checked_coefficients(const Recipe& recipe) {
  constexpr double smallest = Constants<T>::kSmallestNormal;
  const auto out_of_range = [&](const char* name, double value, const char* or_else) {
    return std::string(name) + "=" + shortest_decimal(value) + " is out of range for a " +
           to_string(kFormatOf<T>) + " kernel: it must be " + or_else + "from " +
           shortest_decimal(smallest) + " to " + shortest_decimal(1 / smallest);
  };
  // The bodies take h to be zero or normal, and 2^round(gamma log2 h) to be finite.
  const double eps = recipe.eps_inside + recipe.eps_outside;
  if (eps != 0 && (eps < smallest || eps > 1 / smallest)) {
    throw Unsupported(out_of_range("eps", eps, "0, or "));
  }
  if (!scalar::can_unscale<T>(recipe)) {
    throw InputError(out_of_range("grad_scale", recipe.grad_scale, ""));
  }
  const Coefficients<T> k = scalar::coefficients<T>(ScalarOps<double>{}, recipe);
  if (!scalar::are_finite(k)) {
    throw Unsupported(
        "lr, weight_decay, momentum or an end of the box is so large that it overflows " +
        to_string(kFormatOf<T>));
  }
  return k;
}

template Coefficients<float> checked_coefficients(const Recipe&);
template Coefficients<double> checked_coefficients(const Recipe&);

}  // namespace truestep::fast
