#pragma once

// The Newton-Schulz iteration in interval arithmetic, entry by entry. That is tight only for a
// single entry, or where each iterate is rounded to one of a few 16-bit numbers.

#include <optional>
#include <span>

#include "truestep/oracle/envelope/iteration_rounder.h"

namespace truestep::oracle {

/// Faults in the products, which a diagnosis supposes.
struct ProductSlips {
  bool squares_entries = false;  ///< A * A in place of A A
  std::size_t columns_in_gram =
      std::numeric_limits<std::size_t>::max();  ///< the later ones are left out of X X^T
};

/// Of an entry that is alone in its row and its column. NaN if anything may overflow.
Bounds iterate_alone(Bounds x, std::span<const Polynomial> polynomials,
                     const IterationRounder& rounder);

/// With A = X X^T. Nothing if anything may overflow.
std::optional<IntervalMatrix> iterate_by_entries(IntervalMatrix x,
                                                 std::span<const Polynomial> polynomials,
                                                 const IterationRounder& rounder,
                                                 const ProductSlips& slips = {});

/// The least and the greatest of p(s), for s in the interval.
Bounds range_of(const Polynomial& p, Bounds s);

}  // namespace truestep::oracle
