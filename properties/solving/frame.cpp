#include "truestep/properties/solving/frame.h"

#include <algorithm>
#include <cmath>

namespace truestep::solving {
namespace {

/// How much of the way from a point inside to `to` stays in the span.
long double share_inside(long double from, long double to, long double low, long double high) {
  return to >= low && to <= high ? 1 : (std::clamp(to, low, high) - from) / (to - from);
}

}  // namespace

void Span::cover(long double value) {
  if (!std::isfinite(value)) return;
  low = std::min(low, value);
  high = std::max(high, value);
}

void cut_at_the_frame(io::Series& series, const Span& x, const Span& y, bool log) {
  std::vector<io::Point>& points = series.points;
  const auto height = [&](long double value) { return log ? std::log(value) : value; };
  const auto is_drawn = [&](const io::Point& point) {
    return !std::isnan(point.x) && std::isfinite(height(point.y));
  };
  const auto outside = std::ranges::find_if(points, [&](const io::Point& point) {
    return is_drawn(point) &&
           (point.x < x.low || point.x > x.high || point.y < y.low || point.y > y.high);
  });
  if (outside == points.end()) return;
  const io::Point to = *outside;
  points.erase(outside, points.end());
  if (points.empty() || !is_drawn(points.back()) || std::isinf(to.x)) return;
  const io::Point from = points.back();
  const long double share =
      std::min(share_inside(from.x, to.x, x.low, x.high),
               share_inside(height(from.y), height(to.y), height(y.low), height(y.high)));
  const long double end = height(from.y) + share * (height(to.y) - height(from.y));
  points.push_back(
      {static_cast<double>(from.x + share * (to.x - from.x)), log ? std::exp(end) : end});
}

}  // namespace truestep::solving
