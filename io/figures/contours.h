#pragma once

#include <vector>

#include "truestep/io/figures/figure.h"

namespace truestep::io {

/// A function at each (x[j], y[k]), with j the faster.
struct GridValues {
  std::vector<long double> x, y, values;
};

/// Rising levels whose contours are spread over the grid, however fast the function grows. There
/// are none if it is constant, or nowhere finite.
std::vector<long double> contour_levels(const GridValues& grid, int count);

/// The level sets, by marching squares, as a series of Stroke::contour. A square with a corner that
/// is not finite has none.
Series contours(const GridValues& grid, const std::vector<long double>& levels);

}  // namespace truestep::io
