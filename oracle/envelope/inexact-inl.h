// Data that are known only to within a radius: an input is an interval, and a result may lie as far
// outside its range as it may be from the true one. Included once per target.

inline double radius_at(const double* radius, std::size_t i) {
  return radius == nullptr ? 0 : radius[i];
}

inline bool is_never_negative(Slot slot) {
  return slot == Slot::v || slot == Slot::vmax || slot == Slot::row || slot == Slot::col;
}

/// A load is monotone, so its two ends enclose it.
template <class Ops>
TRUESTEP_INLINE auto load_within(Ops& ops, double value, double radius, const Storage& storage,
                                 bool never_negative = false) {
  if (radius == 0) return ops.load(value, storage);
  const bool stops_at_zero = never_negative && value >= 0 && value < radius;
  const auto low = ops.load(stops_at_zero ? 0 : value - radius, storage);
  auto both = ops.load(value + radius, storage);
  if (std::isnan(both.lo)) return both;
  both.lo = low.lo;
  return std::isnan(low.lo) ? low : both;
}

template <class Interval>
TRUESTEP_INLINE Interval widened_by(const Interval& allowed, double radius) {
  return {allowed.lo - radius, allowed.hi + radius};
}
