#pragma once

// Line plots, as plain data.

#include <cstdint>
#include <string>
#include <vector>

namespace truestep::io {

struct Point {
  double x = 0;
  long double y = 0;  ///< wider, since exact runs leave the range of a double
};

enum class Stroke : std::uint8_t {
  run,    ///< solid and coloured; a name has one colour in all panels
  dots,   ///< coloured points, not joined
  bound,  ///< dashed and dark, drawn over the runs
};

struct Series {
  std::string name;
  std::vector<Point> points;
  Stroke stroke = Stroke::run;
};

struct Scale {
  std::string label;
  bool log = false;
};

struct Panel {
  Scale x, y;
  std::vector<Series> series;
};

struct Figure {
  std::string title;
  std::string subtitle;
  std::vector<Panel> panels;  ///< side by side
};

/// A 16:9 picture. A point that its scales cannot show leaves a gap in its line.
std::string to_svg(const Figure& figure);

/// One row per point, under the header quantity,series,x,y. The quantity is the panel's y label.
std::string to_csv(const Figure& figure);

}  // namespace truestep::io
