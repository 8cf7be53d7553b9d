#include "truestep/fast/step_plan.h"

#include <cmath>
#include <limits>

#include "truestep/rules/error.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/rule_string.h"

namespace truestep::fast {
namespace {

void require(bool condition, const Rule& rule, const char* reason) {
  if (!condition) throw Unsupported("no kernel computes " + to_string(rule) + ": " + reason);
}

void require_plain_profile(const Rule& rule, Format format) {
  const Profile& profile = rule.profile;
  bool plain = (format == Format::float32 || format == Format::float64) &&
               profile.compute.value_or(format) == format && profile.stores_plainly();
  for (const Slot slot : kSlots) plain = plain && profile.state[slot].value_or(format) == format;
  require(plain, rule,
          "the kernels compute and store in float32 or in float64, rounding to nearest");
  require(profile.sum_depth == 0, rule, "the kernels choose their own order of summation");
}

double scheduled(double value, Schedule schedule, std::int64_t t, std::int64_t horizon) {
  if (schedule == Schedule::constant) return value;
  const auto count = static_cast<double>(schedule == Schedule::fixed_horizon ? horizon : t);
  return value / (schedule == Schedule::inverse ? count : std::sqrt(count));
}

// 1 - beta^t by squaring. Unlike pow, this gives the same bits with every C library.
double correction(double beta, std::int64_t t) {
  double power = 1;
  for (; t > 0; t /= 2, beta *= beta) {
    if (t % 2 == 1) power *= beta;
  }
  return 1 - power;
}

Exponent exponent_of(double gamma) {
  if (gamma == 0) return Exponent::zero;
  if (gamma == 1) return Exponent::one;
  return gamma == 0.5 ? Exponent::half : Exponent::general;
}

// The bodies take h to be zero or normal, and 2^round(gamma log2 h) to be finite.
void require_normal_eps(double eps, Format format) {
  const double smallest = info(format).smallest_normal;
  if (eps == 0 || (eps >= smallest && eps <= 1 / smallest)) return;
  throw Unsupported("eps=" + shortest_decimal(eps) + " is out of range for a " + to_string(format) +
                    " kernel: it must be 0, or from " + shortest_decimal(smallest) + " to " +
                    shortest_decimal(1 / smallest));
}

}  // namespace

Body body_for(const Rule& rule, Format format) {
  require_plain_profile(rule, format);
  const Axes axes = active_axes(rule);
  require(rule.set.kind == SetKind::everything || rule.set.kind == SetKind::box, rule,
          "the kernels project onto a box only");
  require(axes.momentum == Momentum::none, rule, "it has a momentum buffer");
  require(!axes.factored && axes.start == Start::zero, rule, "its state is not the kernels'");
  require((axes.decay == Decay::none || axes.decay == Decay::pre) &&
              axes.decay_scale == DecayScale::lr && rule[Setting::post_decay] == 0,
          rule, "its decay is not AdamW's");
  require(rule[Setting::eps_root] == 0 && rule[Setting::lr_decay] == 0, rule,
          "it has eps_root or lr_decay");
  const bool corrected = axes.corrects_m() || axes.corrects_v();
  const bool powered = axes.power == Power::gamma;
  if (axes.numerator == Numerator::ema && axes.accumulator == Accumulator::ema) {
    require(
        !corrected || (axes.correction == Correction::on && axes.eps_scale == EpsScale::hat &&
                       axes.maximum != Maximum::hat && axes.eps != EpsPlace::inside && !powered),
        rule, "its bias correction is not PyTorch's");
    if (axes.maximum == Maximum::none) return powered ? Body::adamix : Body::adam;
    return powered ? Body::adamix_max : Body::amsgrad;
  }
  require(axes.numerator == Numerator::gradient && axes.accumulator != Accumulator::centered &&
              axes.maximum == Maximum::none && !corrected && !powered,
          rule, "there are kernels for the paper. rules and torch.adamw");
  if (axes.accumulator == Accumulator::none) return Body::sgd;
  if (axes.accumulator == Accumulator::norm) return Body::adagrad_scalar;
  return axes.accumulator == Accumulator::sum ? Body::adagrad : Body::rmsprop;
}

template <class T>
StepPlan<T> plan_step(const Rule& rule, const Settings& settings, std::int64_t t) {
  const DefaultFloatEnvironment environment;
  if (t < 1) throw InputError("steps are numbered from 1");
  Rule now = rule;
  now.settings = settings;
  require_runnable(now);
  const Body body = body_for(now, kFormatOf<T>);
  const Axes& axes = rule.axes;
  const double eps = uses(axes, Setting::eps) ? now[Setting::eps] : 0;
  require_normal_eps(eps, kFormatOf<T>);

  const double lr = scheduled(now[Setting::lr], rule.schedule, t, rule.horizon);
  const double beta1 = scheduled(now[Setting::beta1], rule.beta1_schedule, t, rule.horizon);
  const double beta2 = now[Setting::beta2];
  const double c1 = axes.corrects_m() ? correction(now[Setting::beta1], t) : 1;
  const double c2 = axes.corrects_v() ? correction(beta2, t) : 1;
  const double sign = axes.direction == Direction::maximize ? -1 : 1;
  const bool boxed = rule.set.kind == SetKind::box;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto round = [](double value) { return static_cast<T>(round_to(kFormatOf<T>, value)); };
  return {body,
          {.step = round(-lr / c1 * (has_m(body) ? 1 : sign)),
           .keep = round(axes.decay == Decay::pre ? 1 - lr * now[Setting::weight_decay] : 1),
           .beta1 = round(beta1),
           .rest1 = round(sign * (1 - beta1)),
           .beta2 = round(beta2),
           .rest2 = round(1 - beta2),
           .root_scale = round(1 / std::sqrt(c2)),
           .eps_inside = round(axes.eps == EpsPlace::inside ? eps : 0),
           .eps_outside = round(axes.eps == EpsPlace::outside ? eps : 0),
           .gamma = round(now[Setting::gamma]),
           .low = round(boxed ? rule.set.numbers[0].value() : -infinity),
           .high = round(boxed ? rule.set.numbers[1].value() : infinity),
           .exponent = exponent_of(now[Setting::gamma])}};
}

template StepPlan<float> plan_step(const Rule&, const Settings&, std::int64_t);
template StepPlan<double> plan_step(const Rule&, const Settings&, std::int64_t);

}  // namespace truestep::fast
