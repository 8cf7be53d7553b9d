#pragma once

#include <algorithm>

#include "truestep/rules/rule.h"

namespace truestep::oracle {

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

  bool operator==(const Arithmetic&) const = default;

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

}  // namespace truestep::oracle
