#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "truestep/io/escape.h"
#include "truestep/io/figure.h"
#include "truestep/io/plot_axis.h"
#include "truestep/io/text_fit.h"

namespace truestep::io {
namespace {

constexpr double kWidth = 1600;
constexpr double kHeight = 900;
constexpr double kMargin = 36;
constexpr double kInnerWidth = kWidth - 2 * kMargin;
constexpr double kLabelSize = 28;
constexpr double kTickSize = 24;
constexpr double kExponentShrink = 0.75;
// In units of the font size.
constexpr double kLineHeight = 1.3;
constexpr double kMiddleToBaseline = 0.35;

constexpr std::string_view kInk = "#1a1a1a";
constexpr std::string_view kFaintInk = "#555555";
// Paul Tol's "muted" scheme, which colour-blind readers can tell apart. The light colours come
// first, so that a dark bound shows over them.
constexpr std::array<std::string_view, 9> kColours{"#cc6677", "#44aa99", "#88ccee",
                                                   "#ddcc77", "#332288", "#882255",
                                                   "#117733", "#aa4499", "#999933"};
constexpr std::array<std::string_view, 5> kDashes{"14 8", "3 6", "18 6 3 6", "30 8",
                                                  "12 5 3 5 3 5"};

struct Box {
  double left, top, right, bottom;

  [[nodiscard]] double width() const { return right - left; }
  [[nodiscard]] double height() const { return bottom - top; }
  [[nodiscard]] double x(double share) const { return left + share * width(); }
  [[nodiscard]] double y(double share) const { return bottom - share * height(); }
};

std::string text_at(double x, double y, double size, std::string_view attributes,
                    std::string_view markup) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" font-size=\"{:.1f}\"{}>{}</text>\n", x, y,
                     size, attributes, markup);
}

std::string segment(double x1, double y1, double x2, double y2, std::string_view attributes) {
  return fmt::format("<line x1=\"{:.1f}\" y1=\"{:.1f}\" x2=\"{:.1f}\" y2=\"{:.1f}\" {}/>\n", x1, y1,
                     x2, y2, attributes);
}

/// One pen for each name and stroke, in the whole figure.
struct Pen {
  std::string_view name;
  Stroke stroke;
  std::string_view colour;
  std::string attributes;
};

auto find_pen(const std::vector<Pen>& pens, const Series& series) {
  return std::ranges::find_if(
      pens, [&](const Pen& pen) { return pen.name == series.name && pen.stroke == series.stroke; });
}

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

/// Takes its height from the top of `free`.
std::string heading(std::string_view text, double size, std::size_t lines, bool bold, Box& free) {
  const FittedText fitted = fit_text(text, kInnerWidth / (bold ? 1.15 : 1), size, lines);
  const std::string style =
      bold ? R"( font-weight="bold")" : fmt::format(R"( fill="{}")", kFaintInk);
  std::string svg;
  for (const std::string& line : fitted.lines) {
    svg += text_at(free.left, free.top + fitted.size, fitted.size, style, xml_escaped(line));
    free.top += kLineHeight * fitted.size;
  }
  return svg;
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
      column = std::max(column, LegendGrid::kIndent + text_width(names[i]) + LegendGrid::kGap);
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
    const FittedText fitted = fit_text(pen.name, 0.6 * kInnerWidth, kTickSize, 1);
    if (fitted.lines.empty()) continue;
    names.push_back(fitted.lines[0]);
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

double label_width(const Tick& tick) {
  return kTickSize * (text_width(tick.text) + kExponentShrink * text_width(tick.exponent));
}

double widest_label(const PlotAxis& axis) {
  double widest = 0;
  for (const Tick& tick : axis.ticks) widest = std::max(widest, label_width(tick));
  return widest;
}

std::string label_markup(const Tick& tick) {
  if (tick.exponent.empty()) return tick.text;
  return fmt::format(R"({}<tspan dy="-10" font-size="{}">{}</tspan>)", tick.text,
                     kExponentShrink * kTickSize, tick.exponent);
}

bool shows(const Panel& panel, const Point& point) {
  return std::isfinite(point.x) && std::isfinite(point.y) && (!panel.x.log || point.x > 0) &&
         (!panel.y.log || point.y > 0);
}

PlotAxis axis_for(const Scale& scale, const std::vector<long double>& values,
                  const TickRoom& room) {
  if (!scale.ends) return make_axis(values, scale.log, room);
  PlotAxis axis = make_axis(std::array{scale.ends->first, scale.ends->second}, false, room);
  axis.crop(scale.ends->first, scale.ends->second);
  return axis;
}

/// A panel laid out in its cell of the picture.
class PanelDrawing {
 public:
  /// The plot begins at `least_left` or to the right of it, and covers `more_xs` too.
  PanelDrawing(const Panel& panel, const Box& cell, double least_left = 0,
               const std::vector<long double>& more_xs = {})
      : panel_(panel), cell_(cell), plot_(cell) {
    std::vector<long double> xs = more_xs, ys;
    for (const Series& series : panel.series) {
      for (const Point& point : series.points) {
        if (!shows(panel, point)) continue;
        xs.push_back(point.x);
        ys.push_back(point.y);
      }
    }
    plot_.top += kTickSize;
    plot_.bottom -= kBelowTicks + kLineHeight * kLabelSize;
    y_ = axis_for(panel.y, ys, [&](const Tick&) { return 2 * kTickSize / plot_.height(); });
    if (!y_.log && !panel.y.ends) y_.pad();
    y_label_ = fit_text(panel.y.label, plot_.height(), kLabelSize, 2);
    plot_.left += y_label_.lines.size() * kLineHeight * y_label_.size + widest_label(y_) + 2 * kPad;
    plot_.left = std::max(plot_.left, least_left);
    // The outer labels overhang the plot. Making room for them narrows it, which may change them.
    for (int pass = 0; pass < 2; ++pass) {
      x_ = axis_for(panel.x, xs, [&](const Tick& tick) {
        return (label_width(tick) + 1.25 * kTickSize) / plot_.width();
      });
      plot_.left = std::max(plot_.left, cell.left + widest_label(x_) / 2);
      plot_.right = std::min(plot_.right, cell.right - widest_label(x_) / 2);
    }
  }

  [[nodiscard]] double left() const { return plot_.left; }

  void make_square() {
    const double side = std::min(plot_.width(), plot_.height());
    plot_.right = plot_.left + side;
    plot_.bottom = plot_.top + side;
  }

  [[nodiscard]] std::string svg(const std::vector<Pen>& pens) const {
    std::string svg = "<g class=\"panel\">\n" + grid() + tick_labels() + axis_labels();
    for (const Series& series : panel_.series) {
      if (series.stroke == Stroke::contour) svg += segments(series);
    }
    for (const Stroke stroke : {Stroke::run, Stroke::dots, Stroke::bound}) {
      for (const Series& series : panel_.series) {
        if (series.stroke == stroke) svg += curve(series, *find_pen(pens, series));
      }
    }
    if (x_.ticks.empty()) {
      svg += text_at(plot_.x(0.5), plot_.y(0.5), kLabelSize, kCentred, "no points to show");
    }
    return svg + "</g>\n";
  }

 private:
  static constexpr double kPad = 10;
  static constexpr double kBelowTicks = kPad + kLineHeight * kTickSize;
  static constexpr std::string_view kCentred = R"( text-anchor="middle")";

  [[nodiscard]] std::string grid() const {
    std::string svg;
    const auto upright = [&](double at, std::string_view style) {
      svg += segment(plot_.x(at), plot_.top, plot_.x(at), plot_.bottom, style);
    };
    const auto level = [&](double at, std::string_view style) {
      svg += segment(plot_.left, plot_.y(at), plot_.right, plot_.y(at), style);
    };
    constexpr std::string_view minor = R"(stroke="#f0f0f0")";
    constexpr std::string_view major = R"(stroke="#dddddd" stroke-width="1.5")";
    for (const double at : x_.minor_ticks) upright(at, minor);
    for (const double at : y_.minor_ticks) level(at, minor);
    for (const Tick& tick : x_.ticks) upright(tick.at, major);
    for (const Tick& tick : y_.ticks) level(tick.at, major);
    return svg + fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" )"
                             "fill=\"none\" stroke=\"#888888\" stroke-width=\"1.5\"/>\n",
                             plot_.left, plot_.top, plot_.width(), plot_.height());
  }

  [[nodiscard]] std::string tick_labels() const {
    std::string svg = "<g class=\"x-ticks\" text-anchor=\"middle\">\n";
    for (const Tick& tick : x_.ticks) {
      svg += text_at(plot_.x(tick.at), plot_.bottom + kPad + kTickSize, kTickSize, "",
                     label_markup(tick));
    }
    svg += "</g>\n<g class=\"y-ticks\" text-anchor=\"end\">\n";
    for (const Tick& tick : y_.ticks) {
      svg += text_at(plot_.left - kPad, plot_.y(tick.at) + kMiddleToBaseline * kTickSize, kTickSize,
                     "", label_markup(tick));
    }
    return svg + "</g>\n";
  }

  [[nodiscard]] std::string axis_labels() const {
    std::string svg;
    const FittedText x_label =
        fit_text(panel_.x.label, 2 * (cell_.right - plot_.x(0.5)), kLabelSize, 1);
    for (const std::string& line : x_label.lines) {
      svg += text_at(plot_.x(0.5), plot_.bottom + kBelowTicks + kLabelSize, x_label.size, kCentred,
                     xml_escaped(line));
    }
    // After the rotation, x runs up the page and y to the right.
    const std::string turned = std::string(kCentred) + " transform=\"rotate(-90)\"";
    double baseline = cell_.left + y_label_.size;
    for (const std::string& line : y_label_.lines) {
      svg += text_at(-plot_.y(0.5), baseline, y_label_.size, turned, xml_escaped(line));
      baseline += kLineHeight * y_label_.size;
    }
    return svg;
  }

  /// A line through each stretch of points that can be shown; a dot if they all coincide.
  [[nodiscard]] std::string curve(const Series& series, const Pen& pen) const {
    std::string svg;
    const auto shown = [&](const Point& point) { return shows(panel_, point); };
    const auto end = series.points.end();
    for (auto point = series.points.begin(); (point = std::find_if(point, end, shown)) != end;) {
      const Point first = *point;
      std::string path, last;
      for (; point != end && shown(*point) && (path.empty() || pen.stroke != Stroke::dots);
           ++point) {
        std::string next =
            fmt::format("{:.1f},{:.1f}", plot_.x(x_.at(point->x)), plot_.y(y_.at(point->y)));
        if (next != last) path += (path.empty() ? "" : " ") + next;
        last = std::move(next);
      }
      svg +=
          path == last
              ? fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"5\" fill=\"{}\"/>\n",
                            plot_.x(x_.at(first.x)), plot_.y(y_.at(first.y)), pen.colour)
              : fmt::format("<polyline fill=\"none\" {} points=\"{}\"/>\n", pen.attributes, path);
    }
    return svg;
  }

  [[nodiscard]] std::string segments(const Series& series) const {
    std::string path;
    for (std::size_t k = 0; k < series.points.size(); ++k) {
      path += fmt::format("{}{:.1f},{:.1f}", k % 2 == 0 ? 'M' : ' ',
                          plot_.x(x_.at(series.points[k].x)), plot_.y(y_.at(series.points[k].y)));
    }
    return fmt::format(R"(<path class="contours" fill="none" stroke="#999999" stroke-width="1.5" )"
                       "d=\"{}\"/>\n",
                       path);
  }

  const Panel& panel_;
  Box cell_, plot_;
  PlotAxis x_, y_;
  FittedText y_label_;
};

/// Drawn smaller, so that a column of panels has room.
std::string column_and_square(std::vector<Panel> panels, const std::vector<Pen>& pens, Box free) {
  constexpr double scale = 0.7;
  constexpr double label_height = kLineHeight * kLabelSize;
  constexpr double beside_the_square = 120;
  free = {free.left / scale, free.top / scale, free.right / scale, free.bottom / scale};
  const double divide = free.right - free.height() - beside_the_square;
  const std::size_t rows = panels.size() - 1;
  std::vector<long double> xs;  // the column's panels are aligned, and have the same x axis
  double left = 0;
  const double pitch = (free.height() - label_height) / std::max<std::size_t>(rows, 1);
  const auto cell = [&](std::size_t k) {
    return Box{free.left, free.top + k * pitch, divide - 30,
               free.top + (k + 1) * pitch + label_height};
  };
  for (std::size_t k = 0; k < rows; ++k) {
    if (k + 1 < rows) panels[k].x.label.clear();
    left = std::max(left, PanelDrawing(panels[k], cell(k)).left());
    for (const Series& series : panels[k].series) {
      for (const Point& point : series.points) {
        if (shows(panels[k], point)) xs.push_back(point.x);
      }
    }
  }
  std::string svg = fmt::format("<g transform=\"scale({})\">\n", scale);
  for (std::size_t k = 0; k < rows; ++k)
    svg += PanelDrawing(panels[k], cell(k), left, xs).svg(pens);
  PanelDrawing square(panels.back(), {divide, free.top, free.right, free.bottom});
  square.make_square();
  return svg + square.svg(pens) + "</g>\n";
}

}  // namespace

std::string to_svg(const Figure& figure) {
  std::string svg = fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img"
     font-family="Helvetica, Arial, sans-serif" fill="{2}" stroke-linejoin="round">
<title>{3}</title>
<desc>{4}</desc>
<rect width="{0}" height="{1}" fill="#ffffff"/>
)",
      kWidth, kHeight, kInk, xml_escaped(figure.title), xml_escaped(figure.subtitle));
  Box free{kMargin, kMargin / 2, kWidth - kMargin, kHeight - kMargin / 2};
  const std::vector<Pen> pens = pens_of(figure);
  svg += heading(figure.title, 44, 2, true, free);
  svg += heading(figure.subtitle, 28, 3, false, free);
  svg += legend(pens, free);
  if (figure.layout == Layout::column_and_square && !figure.panels.empty())
    return svg + column_and_square(figure.panels, pens, free) + "</svg>\n";

  constexpr double gap = 20;
  const double pitch = (free.width() + gap) / std::max<std::size_t>(figure.panels.size(), 1);
  for (const Panel& panel : figure.panels) {
    svg +=
        PanelDrawing(panel, {free.left, free.top, free.left + pitch - gap, free.bottom}).svg(pens);
    free.left += pitch;
  }
  return svg + "</svg>\n";
}

}  // namespace truestep::io
