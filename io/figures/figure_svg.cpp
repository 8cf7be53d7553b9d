#include <array>
#include <numeric>

#include "truestep/io/figures/svg_panels.h"

namespace truestep::io {
namespace svg {
namespace {

// Paul Tol's "muted" scheme, which colour-blind readers can tell apart. The light colours come
// first, so that a dark bound shows over them.
constexpr std::array<std::string_view, 9> kColours{"#cc6677", "#44aa99", "#88ccee",
                                                   "#ddcc77", "#332288", "#882255",
                                                   "#117733", "#aa4499", "#999933"};
constexpr std::array<std::string_view, 5> kDashes{"14 8", "3 6", "18 6 3 6", "30 8",
                                                  "12 5 3 5 3 5"};

std::vector<Pen> pens_of(const Figure& figure) {
  std::vector<Pen> pens;
  for (const Stroke stroke : {Stroke::run, Stroke::dots, Stroke::bound}) {
    const std::size_t first = pens.size();
    for (const Panel& panel : figure.panels) {
      for (const Series& series : panel.series) {
        if (series.stroke != stroke || find_pen(pens, series) != pens.end()) continue;
        const std::size_t k = pens.size() - first;
        const std::string_view colour =
            stroke == Stroke::bound ? kInk : kColours[k % kColours.size()];
        const std::string style =
            stroke == Stroke::run && k < kColours.size() ? R"(stroke-width="4")"
            : stroke == Stroke::run  // the colours are used up
                ? fmt::format(R"(stroke-width="4" stroke-dasharray="{}")",
                              kDashes[(k / kColours.size() - 1) % kDashes.size()])
                : stroke == Stroke::dots
                      ? R"(stroke-width="10" stroke-dasharray="0 24" stroke-linecap="round")"
                      : fmt::format(R"(stroke-width="3" stroke-dasharray="{}")",
                                    kDashes[k % kDashes.size()]);
        pens.push_back(
            {series.name, stroke, colour, fmt::format(R"(stroke="{}" {})", colour, style)});
      }
    }
  }
  return pens;
}

/// Entries in columns, each filled from the top. Widths are in units of the font size.
struct LegendGrid {
  static constexpr double kSample = 2.8;
  static constexpr double kIndent = kSample + 0.5;
  static constexpr double kGap = 1;

  std::size_t rows = 0;
  std::vector<double> columns;
  double size = 0;

  [[nodiscard]] double width() const {
    return std::accumulate(columns.begin(), columns.end(), -kGap);
  }
};

/// The grid that allows the largest text; of those, the one with the fewest rows.
LegendGrid legend_grid(const std::vector<std::string>& names) {
  constexpr double tallest = 0.21 * kHeight;
  LegendGrid best;
  for (std::size_t rows = 1; rows <= names.size(); ++rows) {
    LegendGrid grid{rows, std::vector<double>((names.size() + rows - 1) / rows)};
    for (std::size_t i = 0; i < names.size(); ++i) {
      double& column = grid.columns[i / rows];
      column = std::max(column, LegendGrid::kIndent + room_for(names[i]) + LegendGrid::kGap);
    }
    grid.size = std::min({kTickSize, kInnerWidth / grid.width(), tallest / (kLineHeight * rows)});
    if (grid.size > best.size) best = grid;
  }
  return best;
}

/// Takes its height from the bottom of `free`.
std::string legend(const std::vector<Pen>& pens, Box& free) {
  std::vector<std::string> names;
  std::vector<const Pen*> named;
  for (const Pen& pen : pens) {
    const TextBlock name = text_block(pen.name, 0.7 * kInnerWidth, kTickSize, 1);
    if (name.lines.empty()) continue;
    names.push_back(name.lines[0]);
    named.push_back(&pen);
  }
  if (names.empty()) return "";
  const LegendGrid grid = legend_grid(names);
  const double pitch = kLineHeight * grid.size;
  const double top = free.bottom - pitch * grid.rows;
  free.bottom = top - 12;

  std::string svg = "<g class=\"legend\">\n";
  double x = (kWidth - grid.width() * grid.size) / 2;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t row = i % grid.rows;
    if (row == 0 && i > 0) x += grid.columns[i / grid.rows - 1] * grid.size;
    const double y = top + (row + 0.5) * pitch;
    svg += segment(x, y, x + LegendGrid::kSample * grid.size, y, named[i]->attributes);
    svg += text_at(x + LegendGrid::kIndent * grid.size, y + kMiddleToBaseline * grid.size,
                   grid.size, "", xml_escaped(names[i]));
  }
  return svg + "</g>\n";
}

}  // namespace
}  // namespace svg

std::string to_svg(const Figure& figure) {
  svg::Box free{};
  const std::vector<svg::Pen> pens = svg::pens_of(figure);
  std::string text = opening(figure.title, figure.subtitle, free);
  text += svg::legend(pens, free);
  text += figure.layout == Layout::column_and_square && !figure.panels.empty()
              ? column_and_square(figure.panels, pens, free)
              : side_by_side(figure.panels, pens, free);
  return text + "</svg>\n";
}

}  // namespace truestep::io
