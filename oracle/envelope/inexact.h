#pragma once

// Data that are known only to within a radius: an input is an interval, and a result may lie as far
// outside its range as it may be from the true one.

#include <cmath>

#include "truestep/oracle/envelope/budgets.h"

namespace truestep::oracle {

inline double radius_at(const double* radius, std::size_t i) {
  return radius == nullptr ? 0 : radius[i];
}

/// A load is monotone, so its two ends enclose it.
template <class Ops>
auto load_within(Ops& ops, double value, double radius, const Storage& storage,
                 bool never_negative) {
  if (radius == 0) return ops.load(value, storage);
  const bool stops_at_zero = never_negative && value >= 0 && value < radius;
  const auto low = ops.load(stops_at_zero ? 0 : value - radius, storage);
  auto both = ops.load(value + radius, storage);
  if (std::isnan(both.lo)) return both;
  both.lo = low.lo;
  return std::isnan(low.lo) ? low : both;
}

inline Bounds widened_by(Bounds allowed, double radius) {
  return {allowed.lo - radius, allowed.hi + radius};
}

}  // namespace truestep::oracle
