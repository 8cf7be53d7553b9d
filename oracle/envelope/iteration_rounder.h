#pragma once

// How the values of a Newton-Schulz iteration round, under each profile.

#include <algorithm>
#include <cmath>
#include <vector>

#include "truestep/oracle/envelope/step_model.h"

namespace truestep::oracle {

inline double least_magnitude(Bounds a) { return std::max({0.0, a.lo, -a.hi}); }
inline bool is_zero(Bounds a) { return a.lo == 0 && a.hi == 0; }
inline Bounds hull(Bounds a, Bounds b) { return {std::min(a.lo, b.lo), std::max(a.hi, b.hi)}; }
inline Bounds sum_of(Bounds a, Bounds b) { return {a.lo + b.lo, a.hi + b.hi}; }
inline Bounds product_of(Bounds a, Bounds b) {
  const auto [lo, hi] = std::minmax({a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi});
  return {lo, hi};
}

class IterationRounder {
 public:
  IterationRounder(Format given, IterationRounding where, double budget_share)
      : format(given),
        how(info(given).bytes == 2 ? where : IterationRounding::any),
        sum_u(budget_share *
              info(given == Format::float64 ? given : Format::float32).unit_roundoff),
        u(info(given).bytes == 2 ? budget_share * info(given).unit_roundoff + 2 * sum_u : sum_u),
        tiny(info(given).smallest_normal) {}

  Format format;
  IterationRounding how;
  double sum_u;  ///< of the accumulators, which have at least float32
  double u;      ///< of the format, by way of an accumulator
  double tiny;

  [[nodiscard]] bool has_exact_stores() const { return how != IterationRounding::any; }

  /// After so many operations in an accumulator, on terms of this size.
  [[nodiscard]] Bounds accumulated(Bounds exact, double operations, double size) const {
    if (size == 0) return exact;
    const double flushed = std::min(tiny, info(Format::float32).smallest_normal);
    const double error = slack(operations, sum_u, operations + 2) * size + operations * flushed;
    return {exact.lo - error, exact.hi + error};
  }

  /// The iterate, which every profile but `any` rounds.
  [[nodiscard]] Bounds iterate(Bounds a) const {
    return has_exact_stores() ? rounded(a) : maybe(a);
  }
  /// What `fused` always rounds.
  [[nodiscard]] Bounds result(Bounds a) const {
    return how == IterationRounding::fused ? rounded(a) : maybe(a);
  }
  /// What it never does.
  [[nodiscard]] Bounds inner(Bounds a) const {
    return how == IterationRounding::fused ? a : maybe(a);
  }

  /// Rounded to the format, or not.
  [[nodiscard]] Bounds maybe(Bounds a) const {
    if (has_exact_stores()) return hull(a, rounded(a));
    return is_zero(a) ? a : flushable(loosened(a, 1));
  }

  [[nodiscard]] Bounds loosened(Bounds a, double roundings) const {
    const double error = slack(roundings, u, 3);
    const auto end = [&](double value, double outward) {
      const bool is_coarse = std::abs(value) < tiny && value != 0;
      return value + outward * error * (is_coarse ? tiny : std::abs(value));
    };
    return {end(a.lo, -1), end(a.hi, 1)};
  }

 private:
  [[nodiscard]] Bounds flushable(Bounds a) const {
    return {a.lo < tiny ? std::min(0.0, a.lo) : a.lo, a.hi > -tiny ? std::max(0.0, a.hi) : a.hi};
  }
  [[nodiscard]] Bounds rounded(Bounds a) const {
    return flushable({round_to(format, a.lo), round_to(format, a.hi)});
  }
};

/// A row-major matrix.
template <class Entry>
struct SmallMatrix {
  std::size_t rows = 0, cols = 0;
  std::vector<Entry> entries = std::vector<Entry>(rows * cols);

  Entry& operator()(std::size_t i, std::size_t j) { return entries[i * cols + j]; }
  const Entry& operator()(std::size_t i, std::size_t j) const { return entries[i * cols + j]; }

  [[nodiscard]] SmallMatrix transposed() const {
    SmallMatrix result{cols, rows};
    for (std::size_t k = 0; k < entries.size(); ++k) result(k % cols, k / cols) = entries[k];
    return result;
  }
};

using IntervalMatrix = SmallMatrix<Bounds>;

}  // namespace truestep::oracle
