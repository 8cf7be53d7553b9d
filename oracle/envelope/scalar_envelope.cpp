#include "truestep/oracle/envelope/scalar_envelope.h"

#include <cmath>

namespace truestep::oracle {
namespace {

using Scalar = ScalarEnvelope::Scalar;

constexpr Scalar kAnything{{kNaN, kNaN}, kNaN, 1};

/// A value that enters products as one factor.
Scalar leaf(Bounds b) { return b.lo <= b.hi ? Scalar{b, std::max(1.0, b.hi), 1} : kAnything; }

double not_below_zero(double x) { return x < 0 ? 0 : x; }  // keeps NaN

}  // namespace

Bounds power_bounds(Bounds h, Bounds gamma, double u, double tiny) {
  const auto exp = [&](double y, double outward) {
    return std::exp(y + outward * slack(4, u, 6) * (1 + std::abs(y)));
  };
  // h^gamma <= max(1, h) for gamma <= 1, but the computed power may exceed that by its error.
  if (h.lo < tiny) return {0, exp(std::log(std::max(1.0, h.hi)), 1)};
  const auto end = [&](double base, double outward) {
    const double log = std::log(base);
    return exp(log * (log * outward > 0 ? gamma.hi : gamma.lo), outward);
  };
  return {end(h.lo, -1), end(h.hi, 1)};
}

Scalar ScalarEnvelope::constant(const Number& number) const {
  const double size = std::abs(number.value());
  Bounds b{size, size};
  std::optional<Bounds> wide;
  if ((size != 0 || number.radius() != 0) && std::isfinite(size)) {
    if (number.recorded_in() != Format::float64) {
      const FormatInfo recorded = info(number.recorded_in());
      const double error = recorded.unit_roundoff * std::max(size, recorded.smallest_normal);
      b = {not_below_zero(size - error), size + error};
    }
    if (number.radius() != 0) b = {not_below_zero(b.lo - number.radius()), b.hi + number.radius()};
    if (wide_u_ != 0) wide = b = widened(b, 1, wide_u_, 2);
    b = widened(b, 1, u_, 2);  // own: the decimal was rounded to a double, here and in the subject
    if (b.lo < tiny_) b = {0, b.hi + tiny_};
  }
  if (number.value() < 0) return leaf({-b.hi, -b.lo});
  Scalar result = leaf(b);
  result.wide = wide;
  return result;
}

Scalar ScalarEnvelope::step_count(std::int64_t t, int offset) const {
  const auto count = static_cast<double>(t + offset);
  return leaf(widened({count, count}, 1, u_, 1));
}

/// A product as a value of its own, with its underflow charged.
Bounds ScalarEnvelope::finished(const Scalar& s) const {
  if (s.operations <= 1 || s.hi == 0) return s;
  if (!(s.growth <= limit_)) return kAnything;
  const double underflow = s.operations * tiny_ * s.growth;
  return widened({not_below_zero(s.lo - underflow), s.hi + underflow}, 0, u_, 1);
}

Scalar ScalarEnvelope::plus(const Scalar& a, const Scalar& b) const {
  const Bounds x = finished(a);
  const Bounds y = finished(b);
  return leaf(widened({x.lo + y.lo, x.hi + y.hi}, 1, u_, 1));
}

Scalar ScalarEnvelope::complement(const Scalar& s) const {
  const Bounds x = s.wide ? widened(*s.wide, 2, wide_u_, 0) : finished(s);
  return leaf(widened({not_below_zero(1 - x.hi), 1 - x.lo}, s.wide ? 2 : 1, u_, 1));
}

Scalar ScalarEnvelope::times(const Scalar& a, const Scalar& b) const {
  if (a.is_one() || b.is_one()) return a.is_one() ? b : a;
  Bounds product = widened({a.lo * b.lo, a.hi * b.hi}, 1, u_, 1);
  // Only a product with a zero factor may pass for exactly zero.
  if (product.hi == 0 && a.hi != 0 && b.hi != 0) product.hi = std::numeric_limits<double>::min();
  return {product, a.growth * b.growth, a.operations + b.operations + 1};
}

Scalar ScalarEnvelope::over(const Scalar& a, const Scalar& b) const {
  if (b.is_one()) return a;
  const Bounds divisor = finished(b);
  if (!(divisor.lo > 0)) return kAnything;
  return times(a, leaf(widened({1 / divisor.hi, 1 / divisor.lo}, division_roundings_ - 1, u_, 1)));
}

Scalar ScalarEnvelope::root(const Scalar& s) const {
  const Bounds x = finished(s);
  return leaf(widened({std::sqrt(x.lo), std::sqrt(x.hi)}, root_roundings_, u_, 1));
}

Scalar ScalarEnvelope::power(const Scalar& s, const Scalar& exponent) const {
  return leaf(power_bounds(finished(s), exponent, u_, tiny_));
}

// 1 - beta^t (1 +- u)^(t + 4) +- u, rounded: by pow, by exp(t log beta) or by a running product.
Scalar ScalarEnvelope::correction(const Scalar& beta, std::int64_t t, int offset) const {
  const auto count = static_cast<double>(t + offset);
  const double u = beta.wide ? wide_u_ : u_;
  const Bounds base = widened(beta.wide.value_or(beta), 1, u, 0);
  const Bounds power = widened({std::pow(base.lo, count), std::pow(base.hi, count)}, 4, u, 2);
  const double absolute = slack(beta.wide ? 2 : 1, u, 2);
  return leaf(
      widened({not_below_zero(1 - power.hi - absolute), 1 - power.lo + absolute}, 1, u_, 0));
}

// It may be rounded to the compute format, and flushed there.
Scalar ScalarEnvelope::adopt(const Bounds& value) const {
  if (!(value.lo >= 0 && value.hi <= limit_)) return kAnything;
  const Bounds b = widened(value, 1, u_, 0);
  return leaf(b.lo < tiny_ && b.hi != 0 ? Bounds{0, b.hi + tiny_} : b);
}

// sqrt(v)/sqrt(c2) has one more root than sqrt(v/c2), and its division is not halved by a root.
Scalar ScalarEnvelope::cancelling(const Scalar& factor) const {
  if (!(factor.lo > 0)) return kAnything;
  return {widened({1, 1}, root_roundings_ + division_roundings_ / 2, u_, 0),
          std::max(1.0, 1 / factor.lo), 2};
}

// One more rounding, for a sum of three terms that adds this one first. Scaled, it may be flushed.
Scalar ScalarEnvelope::addend(const Scalar& s, const Scalar& folded) const {
  const Bounds b = widened(finished(s), 1, u_, 0);
  if (b.lo * folded.lo >= 2 * tiny_) return leaf(b);
  return leaf({0, b.hi + 2 * tiny_ / folded.lo});
}

// In b s + w z, s + w (z - s) and z + b (s - z), either weight is off by at most `off`, a term
// meets at most two roundings, and the result meets one. z may also be rounded in one of its uses
// and fused in the other.
ScalarEnvelope::Weight ScalarEnvelope::weight(const Scalar& beta) const {
  const Bounds b = beta.wide.value_or(finished(beta));
  const double middle = (b.lo + b.hi) / 2;
  const double rest = 1 - middle;
  if (beta.wide) {
    // Each weight is rounded by itself, and z + b (s - z) is admitted for b <= 1/2 only. So the
    // error on z is in proportion to its weight.
    const double formed = 2 * ((b.hi - b.lo) / 2 + slack(1, wide_u_, 0) * rest);
    const auto flushed = [&](double weight) { return weight < 2 * tiny_ ? weight : 0; };
    const double off = formed + flushed(middle) + flushed(rest);
    return {middle, rest, off + slack(4, element_u_, 6) * std::max(middle, rest),
            off + slack(6, element_u_, 6) * rest};
  }
  const double off = ((b.hi - b.lo) / 2 + slack(1, u_, 0) * rest) * (1 + slack(3, element_u_, 0));
  const double last = slack(3, element_u_, 0) - slack(2, element_u_, 0);
  return {middle, rest, off + slack(2, element_u_, 6) + last * middle,
          off + slack(3, element_u_, 6) + last * rest};
}

ScalarEnvelope::Factor ScalarEnvelope::ready(const Scalar& s, double roundings) const {
  // One more flush than there are operations, for a sum that is formed before it is scaled.
  const double underflow = s.hi == 0 ? 0 : (s.operations + roundings + 1) * tiny_ * s.growth;
  const Bounds b = widened(s, roundings, element_u_, roundings + 1);
  if (!(b.lo <= b.hi) || !std::isfinite(b.hi)) return {kAnything, kNaN, kNaN};
  return {b, underflow, limit_ / s.growth};
}

ScalarEnvelope::Factor ScalarEnvelope::factor(const Scalar& s) const {
  Factor result = ready(s, 1);
  result.is_one = s.is_one();
  return result;
}

ScalarEnvelope::Factor ScalarEnvelope::ratio_factor(const Scalar& s) const {
  return ready(s, division_roundings_ + (s.is_one() ? 0 : 1));
}

ScalarEnvelope::Factor ScalarEnvelope::product_factor(const Scalar& s,
                                                      program::Roundings roundings) const {
  return ready(s, roundings.plain + roundings.divisions * division_roundings_ +
                      roundings.roots * root_roundings_);
}

}  // namespace truestep::oracle
