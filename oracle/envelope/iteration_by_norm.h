#pragma once

// The Newton-Schulz iteration of a dense matrix, with its error bounded in the Frobenius norm.

#include <optional>
#include <span>

#include "truestep/oracle/envelope/iteration_rounder.h"

namespace truestep::oracle {

/// The matrices within a Frobenius distance of one.
struct Ball {
  SmallMatrix<double> centre;
  double radius = 0;
};

/// The most multiplications of one matrix product that are spent on a bound.
inline constexpr std::size_t kLargestProduct = std::size_t{1} << 22;

/// No term of a dot product passes through more than `sum_depth` additions. Nothing if the radius
/// would be as large as the result, or the matrix is too large.
std::optional<Ball> iterate_by_norm(const IntervalMatrix& x,
                                    std::span<const Polynomial> polynomials,
                                    const IterationRounder& rounder, double sum_depth);

}  // namespace truestep::oracle
