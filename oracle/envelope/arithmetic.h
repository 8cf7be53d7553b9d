#pragma once

#include <algorithm>
#include <limits>

#include "truestep/rules/rule.h"

namespace truestep::oracle {

inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// lo <= hi, or both NaN: "any value at all", which leaves an element unjudged.
struct Bounds {
  double lo = 0;
  double hi = 0;
};

/// A profile with every choice made, for one tensor.
struct Arithmetic {
  Format compute = Format::float32;
  Format scalars = Format::float32;
  Format param = Format::float32;
  Format grad = Format::float32;
  PerSlot<Format> state;
  bool narrow_product = false;
  double sum_depth = 1;
  Rounding rounding = Rounding::nearest;
  Rounding state_rounding = Rounding::nearest;
  std::optional<Format> master;
  bool kahan = false;
  /// A root may be off by a whole unit in the last place, and a division may be a reciprocal and
  /// a product. Each then costs two roundings; approximate ones cost more.
  double root_roundings = 2;
  double division_roundings = 2;
  Format iteration = Format::float32;
  IterationRounding iteration_rounding = IterationRounding::fused;
  /// The part of each rounding budget that is granted. Below 1 the envelope is unsound.
  double budget_share = 1;

  /// Whether the parameter has a hidden part, which keeps what its store loses.
  [[nodiscard]] bool carries() const { return master || kahan; }
  /// Whether the parameter's store must be unbiased. A float32 or float64 store of a value that was
  /// computed in that format is exact, and has nothing to choose.
  [[nodiscard]] bool stores_at_random() const {
    return rounding == Rounding::stochastic && (info(param).bytes == 2 || !holds(param, compute));
  }
  /// Whether scalars are formed in a finer format than the elements are computed in.
  [[nodiscard]] bool has_wide_scalars() const {
    return scalars != compute && holds(scalars, compute);
  }
  /// u of the compute format.
  [[nodiscard]] double unit() const { return budget_share * info(compute).unit_roundoff; }
  /// u of a scalar, which is rounded to the compute format at the latest when it is used.
  [[nodiscard]] double scalar_unit() const {
    return std::max(unit(), budget_share * info(scalars).unit_roundoff);
  }
  /// eta: anything smaller may be flushed to zero.
  [[nodiscard]] double tiny() const {
    return std::max(info(compute).smallest_normal, info(scalars).smallest_normal);
  }
  /// Beyond this, a value may overflow or its reciprocal may be flushed.
  [[nodiscard]] double limit() const { return 0.5 / tiny(); }
};

/// The relative error of `roundings` operations of unit roundoff u, gamma_k = k u/(1 - k u), plus
/// that of `own` operations in the doubles that compute the envelope. NaN once k u reaches 1.
/// The last factor covers the products of the two kinds of error.
inline double slack(double roundings, double u, double own) {
  if (roundings * u >= 1) return kNaN;
  return (roundings * u / (1 - roundings * u) + own * 0x1p-53) * (1 + 0x1p-20);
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
