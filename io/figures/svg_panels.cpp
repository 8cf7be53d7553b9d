#include "truestep/io/figures/svg_panels.h"

#include <array>
#include <cmath>

#include "truestep/io/figures/plot_axis.h"

namespace truestep::io::svg {
namespace {

constexpr double kExponentShrink = 0.75;

double label_width(const Tick& tick) {
  return kTickSize * (room_for(tick.text) + kExponentShrink * room_for(tick.exponent));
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
    y_label_ = text_block(panel.y.label, plot_.height(), kLabelSize, 2);
    plot_.left += y_label_.lines.size() * kLineHeight * y_label_.size + widest_label(y_) + 2 * kPad;
    plot_.left = std::max(plot_.left, least_left);
    // The outer labels overhang the plot. Making room for them narrows it, which may change them.
    for (int pass = 0; pass < 2; ++pass) {
      x_ = axis_for(panel.x, xs, [&](const Tick& tick) {
        return (label_width(tick) + 0.75 * kTickSize) / plot_.width();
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
    const TextBlock x_label =
        text_block(panel_.x.label, 2 * (cell_.right - plot_.x(0.5)), kLabelSize, 1);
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
  TextBlock y_label_;
};

}  // namespace

std::string side_by_side(const std::vector<Panel>& panels, const std::vector<Pen>& pens, Box free) {
  std::string svg;
  constexpr double gap = 20;
  const double pitch = (free.width() + gap) / std::max<std::size_t>(panels.size(), 1);
  for (const Panel& panel : panels) {
    svg +=
        PanelDrawing(panel, {free.left, free.top, free.left + pitch - gap, free.bottom}).svg(pens);
    free.left += pitch;
  }
  return svg;
}

// Drawn smaller, so that a column of panels has room.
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

}  // namespace truestep::io::svg
