#include "truestep/oracle/envelope/elementary.h"

#include <cmath>

namespace truestep::oracle {
namespace {

constexpr Bounds kUndefined{kNaN, kNaN};

/// y +- 4 (1 + |y|) u, which rises with y.
Bounds logarithm_within_its_error(Bounds y, double u) {
  const double e = slack(4, u, 6);
  const auto moved = [&](double end, double outward) {
    return std::isinf(end) ? end : end + outward * e * (1 + std::abs(end));
  };
  return {moved(y.lo, -1), moved(y.hi, 1)};
}

}  // namespace

Bounds exp_bounds(Bounds y, double u, double tiny) {
  if (std::isnan(y.lo)) return kUndefined;
  const Bounds wide = logarithm_within_its_error(y, u);
  return {std::max(0.0, std::exp(wide.lo) - tiny), std::exp(wide.hi) + tiny};
}

Bounds log_bounds(Bounds a, double u, double tiny) {
  if (!(a.lo >= tiny)) return kUndefined;
  return logarithm_within_its_error({std::log(a.lo), std::log(a.hi)}, u);
}

// |cos a - cos b| <= |a - b|, so no turning point needs to be found.
Bounds cos_bounds(Bounds y, double u) {
  if (!std::isfinite(y.hi - y.lo)) return kUndefined;
  const double centre = std::cos(y.lo + (y.hi - y.lo) / 2);
  const double radius = (y.hi - y.lo) / 2 + slack(4, u, 8) * (1 + std::max(-y.lo, y.hi));
  return {std::max(-1.0, centre - radius), std::min(1.0, centre + radius)};
}

Bounds any_power_bounds(Bounds base, Bounds exponent, double u, double tiny) {
  const bool may_be_zero = base.lo < tiny;
  if (!(base.lo >= 0) || std::isnan(exponent.lo) || (may_be_zero && exponent.lo <= 0))
    return kUndefined;
  if (base.hi == 0) return {};
  const double least = may_be_zero ? -HUGE_VAL : std::log(base.lo), most = std::log(base.hi);
  const auto [lo, hi] = std::minmax(
      {least * exponent.lo, least * exponent.hi, most * exponent.lo, most * exponent.hi});
  return exp_bounds({lo, hi}, u, tiny);
}

Bounds whole_power_bounds(Bounds base, double exponent, double u, double tiny) {
  if (std::isnan(base.lo)) return kUndefined;
  if (exponent == 0) return {1, 1};
  const auto of_sizes = [&](double least, double most) {
    return any_power_bounds({least, most}, {exponent, exponent}, u, tiny);
  };
  if (base.lo >= 0) return of_sizes(base.lo, base.hi);
  const Bounds below = of_sizes(std::max(0.0, -base.hi), -base.lo);
  const double above = base.hi > 0 ? of_sizes(0, base.hi).hi : 0;
  if (std::fmod(exponent, 2) == 0) return {below.lo, std::max(below.hi, above)};
  return {-below.hi, base.hi > 0 ? above : -below.lo};
}

}  // namespace truestep::oracle
