#pragma once

// Line plots, as plain data.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace truestep::io {

struct Point {
  double x = 0;
  long double y = 0;  ///< wider, since exact runs leave the range of a double
};

enum class Stroke : std::uint8_t {
  run,      ///< solid and coloured; a name has one colour in all panels
  dots,     ///< coloured points, not joined
  bound,    ///< dashed and dark, drawn over the runs
  contour,  ///< thin and grey, under the runs; each pair of points is one segment
};

struct Series {
  std::string name;
  std::vector<Point> points;
  Stroke stroke = Stroke::run;
};

struct Scale {
  std::string label;
  bool log = false;
  /// Exactly where a linear axis ends. The points must lie between; by default it covers them.
  std::optional<std::pair<long double, long double>> ends;
};

struct Panel {
  Scale x, y;
  std::vector<Series> series;
};

enum class Layout : std::uint8_t {
  side_by_side,
  column_and_square,  ///< the last panel is square; the others share the x label of their lowest
};

struct Figure {
  std::string title;
  std::string subtitle;
  std::vector<Panel> panels;
  Layout layout = Layout::side_by_side;
};

/// A 16:9 picture. A point that its scales cannot show leaves a gap in its line.
std::string to_svg(const Figure& figure);

/// One row per point, under the header quantity,series,x,y. The quantity is the panel's y label.
std::string to_csv(const Figure& figure);

}  // namespace truestep::io
