#include "truestep/io/figures/heat_map.h"

#include <cmath>

#include "truestep/io/figures/svg_page.h"

namespace truestep::io {
namespace {

std::string centred(double x, double y, double size, std::string_view text,
                    const std::string& attributes = "") {
  return svg::text_at(x, y + svg::kMiddleToBaseline * size, size,
                      R"( text-anchor="middle")" + attributes, xml_escaped(text));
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
  svg::Box grid{};
  std::string svg = opening(map.title, map.subtitle, grid);
  grid = {grid.left + 134, grid.top + 20, grid.right, grid.bottom - 100};

  double least = HUGE_VAL, most = 0;
  for (const double value : map.values) {
    least = std::fmin(least, value);
    most = std::fmax(most, value);
  }
  const double width = grid.width() / static_cast<double>(map.columns.size());
  const double height = grid.height() / static_cast<double>(map.rows.size());
  for (std::size_t k = 0; k < map.values.size(); ++k) {
    const std::size_t row = k / map.columns.size(), column = k % map.columns.size();
    const double x = grid.left + (static_cast<double>(column) + 0.5) * width;
    const double y = grid.bottom - (static_cast<double>(row) + 0.5) * height;
    const double value = map.values[k];
    const double share = most > least ? std::log(value / least) / std::log(most / least) : 0;
    svg += fmt::format(
        "<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"{:.1f}\" fill=\"{}\" "
        "stroke=\"#ffffff\" stroke-width=\"3\"/>\n",
        x - width / 2, y - height / 2, width, height, std::isnan(value) ? "#d9d9d9" : shade(share));
    svg += std::isnan(value) ? centred(x, y, 24, "none", R"( fill="#555555")")
                             : centred(x, y, 28, fmt::format("{}", value),
                                       share > 0.55 ? R"( fill="#ffffff")" : "");
    if (row == 0) svg += centred(x, grid.bottom + 28, 24, map.columns[column]);
    if (column == 0) svg += centred(grid.left - 44, y, 24, map.rows[row]);
  }
  const double middle = grid.y(0.5);
  svg += centred(grid.x(0.5), grid.bottom + 76, 28, map.column_label);
  svg += centred(56, middle, 28, map.row_label,
                 fmt::format(R"svg( transform="rotate(-90 56 {})")svg", middle));
  return svg + "</svg>\n";
}

}  // namespace truestep::io
