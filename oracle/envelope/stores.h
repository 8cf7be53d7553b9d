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
inline void add_to_bias(const Budgets& b, const Block& block, std::size_t i, Bounds exact,
                        Bias& bias) {
  if (!b.arithmetic.stores_at_random() || !is_stored_in_full(block, i)) return;
  const double size = std::max(-exact.lo, exact.hi);
  const double spacing =
      b.param.spacing * std::max(ScalarLanes::binade(size), b.param.smallest_normal);
  if (!(8 * (exact.hi - exact.lo) < spacing) || size < 2 * b.flushed_below) return;
  const double seen = block.new_x[i];
  const double middle = (exact.lo + exact.hi) / 2;
  const bool descends = middle < block.x[i];
  const auto in_units = [&](double length) {
    return static_cast<std::int64_t>(std::ceil(length / spacing * Bias::kUnit));
  };
  constexpr std::int64_t few_random_bits = Bias::kUnit / 256;
  ++bias.stores;
  bias.excess += in_units(descends ? middle - seen : seen - middle);
  bias.allowance += in_units((exact.hi - exact.lo) / 2) + few_random_bits + 1;
  bias.asked += in_units(std::min(std::abs(middle - block.x[i]), spacing));

  const auto count = [&](Bias::WayName name, double gone, double most_on_average) {
    const Bias::Way way{in_units(gone), in_units(most_on_average) + few_random_bits};
    bias.ways[name].add(way);
    if (most_on_average > spacing / 2) bias.ways[Bias::kNearer].add(way);
    if (way.expected <= Bias::kUnit / 16) bias.ways[Bias::kUnlikely].add(way);
  };
  const double below = std::floor(exact.lo / spacing) * spacing;
  const double above = std::ceil(exact.hi / spacing) * spacing;
  count(descends ? Bias::kShort : Bias::kBeyond, seen - below, exact.hi - below);
  count(descends ? Bias::kBeyond : Bias::kShort, above - seen, above - exact.lo);
}

}  // namespace truestep::oracle
