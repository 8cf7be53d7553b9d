#include "truestep/io/heat_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "truestep/io/escape.h"
#include "truestep/io/text_fit.h"

namespace truestep::io {
namespace {

// The grid's edges, in a picture of 1600 by 900.
constexpr double kGridLeft = 170, kGridRight = 1564, kGridTop = 190, kGridBottom = 780;

std::string centred(double x, double y, double size, std::string_view text,
                    std::string_view attributes = "") {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" font-size=\"{:.1f}\"{}>{}</text>\n", x,
                     y + 0.35 * size, size, attributes, xml_escaped(text));
}

std::string across_the_top(double y, double size, std::string_view text,
                           std::string_view attributes) {
  const FittedText fitted = fit_text(text, 1528, size, 1);
  return fitted.lines.empty() ? "" : centred(800, y, fitted.size, fitted.lines[0], attributes);
}

/// From pale yellow at 0 to dark blue at 1, falling in lightness throughout.
std::string shade(double share) {
  const auto between = [&](double pale, double dark) {
    return static_cast<int>(std::lround(pale + share * (dark - pale)));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", between(255, 8), between(247, 48), between(200, 107));
}

}  // namespace

std::string to_svg(const HeatMap& map) {
  std::string svg = fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="1600" height="900" viewBox="0 0 1600 900" role="img"
     font-family="Helvetica, Arial, sans-serif" fill="#1a1a1a" text-anchor="middle">
<title>{}</title>
<rect width="1600" height="900" fill="#ffffff"/>
)",
      xml_escaped(map.title));
  svg += across_the_top(50, 44, map.title, R"( font-weight="bold")");
  svg += across_the_top(108, 28, map.subtitle, R"( fill="#555555")");
  svg += across_the_top(152, 28, "In each cell: " + map.value_label, "");

  double least = HUGE_VAL, most = 0;
  for (const double value : map.values) {
    least = std::fmin(least, value);
    most = std::fmax(most, value);
  }
  const double width = (kGridRight - kGridLeft) / static_cast<double>(map.columns.size());
  const double height = (kGridBottom - kGridTop) / static_cast<double>(map.rows.size());
  for (std::size_t k = 0; k < map.values.size(); ++k) {
    const std::size_t row = k / map.columns.size(), column = k % map.columns.size();
    const double x = kGridLeft + (static_cast<double>(column) + 0.5) * width;
    const double y = kGridBottom - (static_cast<double>(row) + 0.5) * height;
    const double value = map.values[k];
    const double share = most > least ? std::log(value / least) / std::log(most / least) : 0;
    svg += fmt::format(
        "<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"{:.1f}\" fill=\"{}\" "
        "stroke=\"#ffffff\" stroke-width=\"3\"/>\n",
        x - width / 2, y - height / 2, width, height, std::isnan(value) ? "#d9d9d9" : shade(share));
    svg += std::isnan(value) ? centred(x, y, 24, "none", R"( fill="#555555")")
                             : centred(x, y, 28, fmt::format("{}", value),
                                       share > 0.55 ? R"( fill="#ffffff")" : "");
    if (row == 0) svg += centred(x, kGridBottom + 28, 24, map.columns[column]);
    if (column == 0) svg += centred(kGridLeft - 44, y, 24, map.rows[row]);
  }
  const double middle = (kGridTop + kGridBottom) / 2;
  svg += centred((kGridLeft + kGridRight) / 2, kGridBottom + 76, 28, map.column_label);
  svg += centred(56, middle, 28, map.row_label,
                 fmt::format(R"svg( transform="rotate(-90 56 {})")svg", middle));
  return svg + "</svg>\n";
}

}  // namespace truestep::io
