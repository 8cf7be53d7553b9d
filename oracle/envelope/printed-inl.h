// Numbers that were rounded for printing: an input is an interval, and a result may lie as far
// outside its range as it may be from the true one. Included once per target.

inline double reach_at(const double* reach, std::size_t i) {
  return reach == nullptr ? 0 : reach[i];
}

inline bool is_never_negative(Slot slot) {
  return slot == Slot::v || slot == Slot::vmax || slot == Slot::row || slot == Slot::col;
}

/// A load is monotone, so its two ends enclose it.
template <class Ops>
TRUESTEP_INLINE auto load_printed(Ops& ops, double value, double reach, const Storage& storage,
                                  bool never_negative = false) {
  if (reach == 0) return ops.load(value, storage);
  const bool stops_at_zero = never_negative && value >= 0 && value < reach;
  const auto low = ops.load(stops_at_zero ? 0 : value - reach, storage);
  auto both = ops.load(value + reach, storage);
  if (std::isnan(both.lo)) return both;
  both.lo = low.lo;
  return std::isnan(low.lo) ? low : both;
}

template <class Interval>
TRUESTEP_INLINE Interval as_printed(const Interval& allowed, double reach) {
  return {allowed.lo - reach, allowed.hi + reach};
}
