#pragma once

// What a store that is not a plain rounding to nearest adds to one element's step: a hidden part of
// the parameter, and the bias of stochastic rounding. docs/envelope.md has the lemmas.

#include "truestep/oracle/envelope/block.h"
#include "truestep/oracle/envelope/inexact.h"
#include "truestep/oracle/envelope/scalar_lanes.h"

namespace truestep::oracle {

/// The most that a store can move a value which it leaves at `stored`.
inline double store_radius(const Budgets& b, double stored) {
  const double steps = b.param.rounding == Rounding::nearest ? 0.5 : 1;
  return (steps * b.param.spacing + b.param.store_error + b.add) *
             std::max(std::abs(stored), b.param.smallest_normal) +
         b.flushed_below;
}

/// Element i's hidden value before a step. NaN in `carried` says that only the visible one is
/// known.
inline Bounds hidden_before(const Budgets& b, const Block& block, std::size_t i) {
  const Range& carried = block.carried;
  if (carried.lo != nullptr && carried.lo[i] <= carried.hi[i])
    return {carried.lo[i], carried.hi[i]};
  // A Kahan residual also holds the error of the last step's old - x, which is below 3u |x|.
  const double x = block.x[i];
  const double radius = store_radius(b, x) + 0.75 * b.kahan_error * std::abs(x);
  return {x - radius, x + radius};
}

/// The error of keeping `after` hidden: in a master copy, or as a Kahan sum of x and a residual.
inline double hiding_error(const Budgets& b, const Block& block, std::size_t i, Bounds after) {
  const Bounds before = hidden_before(b, block, i);
  const double x = block.x[i];
  const double size = std::max(-after.lo, after.hi);
  const double residual = std::max(x - before.lo, before.hi - x);
  const double move = std::max(after.hi - before.lo, before.hi - after.lo);
  if (b.arithmetic.kahan && residual + move > b.param.largest) return kNaN;
  return b.master_error * size + b.kahan_error * (residual + move) + b.hidden_underflow;
}

inline Bounds with_hiding_error(const Budgets& b, const Block& block, std::size_t i, Bounds after) {
  return widened_by(after, hiding_error(b, block, i, after));
}

/// Whether neither end of the element's step was rounded for printing.
inline bool is_stored_in_full(const Block& block, std::size_t i) {
  return radius_at(block.radius.x, i) + radius_at(block.radius.new_x, i) == 0;
}

/// Adds a store that is inside the envelope to the tests of stochastic rounding, if its exact value
/// is known to well within one spacing.
void add_to_bias(const Budgets& b, const Block& block, std::size_t i, Bounds exact, Bias& bias);

}  // namespace truestep::oracle
