#pragma once

#include <algorithm>
#include <limits>

namespace truestep::oracle {

inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// lo <= hi, or both NaN: "any value at all", which leaves an element unjudged.
struct Bounds {
  double lo = 0;
  double hi = 0;
};

inline double magnitude(Bounds a) { return std::max(-a.lo, a.hi); }

/// The relative error of `roundings` operations of unit roundoff u, gamma_k = k u/(1 - k u), plus
/// that of `own` operations in the doubles that compute the envelope. NaN once k u reaches 1.
/// The last factor covers the products of the two kinds of error.
inline double slack(double roundings, double u, double own) {
  if (roundings * u >= 1) return kNaN;
  constexpr double own_u = std::numeric_limits<double>::epsilon() / 2;
  return (roundings * u / (1 - roundings * u) + own * own_u) * (1 + 0x1p-20);
}

/// Non-negative bounds times 1 -+ slack. Forming the factor and multiplying are two more own steps.
inline Bounds widened(Bounds b, double roundings, double u, double own) {
  const double e = slack(roundings, u, own + 2);
  return {b.lo * (e > 1 ? 0 : 1 - e), b.hi * (1 + e)};
}

/// h^gamma for h >= 0, however it is computed: exp(gamma log h) errs by 4 (1 + |gamma log h|) u.
/// Assumes that the C library's exp and log are within one unit in the last place.
Bounds power_bounds(Bounds h, Bounds gamma, double u, double tiny);

}  // namespace truestep::oracle
