// What a store that is not a plain rounding to nearest adds to one element's step: a hidden part of
// the parameter, and the bias of stochastic rounding. docs/envelope.md has the lemmas.
// Included once per target, before judge_block-inl.h.

/// The most that a store can move a value which it leaves at `stored`.
inline double store_reach(const Budgets& b, double stored) {
  const double steps = b.param.rounding == Rounding::nearest ? 0.5 : 1;
  return (steps * b.param.spacing + b.param.store_error + b.add) *
             std::max(std::abs(stored), b.param.smallest_normal) +
         b.flushed_below;
}

/// The hidden value before a step. NaN in `carried` says that only the visible one is known.
inline Bounds hidden_before(const Budgets& b, Bounds carried, double x) {
  if (carried.lo <= carried.hi) return carried;
  return {x - store_reach(b, x), x + store_reach(b, x)};
}

/// The error of keeping `after` hidden: in a master copy, or as a Kahan sum of x and a residual.
inline double hiding_error(const Budgets& b, double x, Bounds before, Bounds after) {
  const double size = std::max(-after.lo, after.hi);
  const double residual = std::max(x - before.lo, before.hi - x);
  const double move = std::max(after.hi - before.lo, before.hi - after.lo);
  return b.master_error * size + b.kahan_error * (residual + move) + b.hidden_underflow;
}

/// Adds one store to the test of bias, if its exact value is known to well within one spacing.
inline void add_to_bias(const Budgets& b, double x, Bounds exact, double seen, Bias& bias) {
  const double size = std::max(-exact.lo, exact.hi);
  const double spacing =
      b.param.spacing * std::max(ScalarLanes::binade(size), b.param.smallest_normal);
  if (!(8 * (exact.hi - exact.lo) < spacing) || size < 2 * b.flushed_below) return;
  const double middle = (exact.lo + exact.hi) / 2;
  const auto in_units = [&](double length) {
    return static_cast<std::int64_t>(std::ceil(length / spacing * Bias::kUnit));
  };
  ++bias.stores;
  bias.excess += in_units(middle < x ? middle - seen : seen - middle);
  bias.allowance += in_units((exact.hi - exact.lo) / 2) + Bias::kUnit / 256 + 1;
  bias.asked += in_units(std::min(std::abs(middle - x), spacing));
}
