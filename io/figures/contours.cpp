#include "truestep/io/figures/contours.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace truestep::io {
namespace {

struct Corner {
  long double x, y, value;
};

/// The corners go round the square.
void add_crossings(const std::array<Corner, 4>& corners, long double level, Series& series) {
  std::vector<Point> crossings;
  long double middle = 0;
  for (std::size_t k = 0; k < corners.size(); ++k) {
    const Corner &a = corners[k], &b = corners[(k + 1) % corners.size()];
    if (!std::isfinite(a.value)) return;
    middle += a.value / 4;
    if ((a.value < level) == (b.value < level)) continue;
    const long double share = (level - a.value) / (b.value - a.value);
    crossings.push_back(
        {static_cast<double>(a.x + share * (b.x - a.x)), a.y + share * (b.y - a.y)});
  }
  // At a saddle, the lines cut off the corners that are on the other side than the middle.
  if (crossings.size() == 4 && (corners[0].value < level) != (middle < level))
    std::swap(crossings[1], crossings[3]);
  series.points.insert(series.points.end(), crossings.begin(), crossings.end());
}

}  // namespace

std::vector<long double> contour_levels(const GridValues& grid, int count) {
  std::vector<long double> values = grid.values, levels;
  std::erase_if(values, [](long double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  // The area inside evenly spaced rings grows as a square.
  for (int k = 0; k < count && !values.empty(); ++k) {
    const double radius = (k + 0.5) / count;
    const long double level = values[static_cast<std::size_t>(radius * radius * values.size())];
    if (level > (levels.empty() ? values.front() : levels.back())) levels.push_back(level);
  }
  return levels;
}

Series contours(const GridValues& grid, const std::vector<long double>& levels) {
  Series series{.stroke = Stroke::contour};
  const auto at = [&](std::size_t j, std::size_t k) {
    return Corner{grid.x[j], grid.y[k], grid.values[k * grid.x.size() + j]};
  };
  for (const long double level : levels) {
    for (std::size_t k = 1; k < grid.y.size(); ++k) {
      for (std::size_t j = 1; j < grid.x.size(); ++j)
        add_crossings({at(j - 1, k - 1), at(j, k - 1), at(j, k), at(j - 1, k)}, level, series);
    }
  }
  return series;
}

}  // namespace truestep::io
