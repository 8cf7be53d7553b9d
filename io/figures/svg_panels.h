#pragma once

// A figure's panels, laid out and drawn.

#include <algorithm>

#include "truestep/io/figures/figure.h"
#include "truestep/io/figures/svg_page.h"

namespace truestep::io::svg {

/// One pen for each name and stroke, in the whole figure.
struct Pen {
  std::string_view name;
  Stroke stroke;
  std::string_view colour;
  std::string attributes;
};

inline auto find_pen(const std::vector<Pen>& pens, const Series& series) {
  return std::ranges::find_if(
      pens, [&](const Pen& pen) { return pen.name == series.name && pen.stroke == series.stroke; });
}

std::string side_by_side(const std::vector<Panel>& panels, const std::vector<Pen>& pens, Box free);
/// The last panel is square, and the others are in a column beside it.
std::string column_and_square(std::vector<Panel> panels, const std::vector<Pen>& pens, Box free);

}  // namespace truestep::io::svg
