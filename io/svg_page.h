#pragma once

// What all pictures share: their size, their type and their heading.

#include <fmt/core.h>

#include "truestep/io/escape.h"
#include "truestep/io/text_fit.h"

namespace truestep::io::svg {

inline constexpr double kWidth = 1600;
inline constexpr double kHeight = 900;
inline constexpr double kMargin = 36;
inline constexpr double kInnerWidth = kWidth - 2 * kMargin;
inline constexpr double kLabelSize = 28;
inline constexpr double kTickSize = 24;
// In units of the font size.
inline constexpr double kLineHeight = 1.3;
inline constexpr double kMiddleToBaseline = 0.35;

inline constexpr std::string_view kInk = "#1a1a1a";
inline constexpr std::string_view kFaintInk = "#555555";

struct Box {
  double left, top, right, bottom;

  [[nodiscard]] double width() const { return right - left; }
  [[nodiscard]] double height() const { return bottom - top; }
  [[nodiscard]] double x(double share) const { return left + share * width(); }
  [[nodiscard]] double y(double share) const { return bottom - share * height(); }
};

inline std::string text_at(double x, double y, double size, std::string_view attributes,
                           std::string_view markup) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" font-size=\"{:.1f}\"{}>{}</text>\n", x, y,
                     size, attributes, markup);
}

inline std::string segment(double x1, double y1, double x2, double y2,
                           std::string_view attributes) {
  return fmt::format("<line x1=\"{:.1f}\" y1=\"{:.1f}\" x2=\"{:.1f}\" y2=\"{:.1f}\" {}/>\n", x1, y1,
                     x2, y2, attributes);
}

/// Takes its height from the top of `free`.
inline std::string heading(std::string_view text, double size, std::size_t lines, bool bold,
                           Box& free) {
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

/// The opening of a picture, with its title and subtitle drawn. `free` is set to the room below
/// them.
inline std::string opening(std::string_view title, std::string_view subtitle, Box& free) {
  std::string svg = fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img"
     font-family="Helvetica, Arial, sans-serif" fill="{2}" stroke-linejoin="round">
<title>{3}</title>
<desc>{4}</desc>
<rect width="{0}" height="{1}" fill="#ffffff"/>
)",
      kWidth, kHeight, kInk, xml_escaped(title), xml_escaped(subtitle));
  free = {kMargin, kMargin / 2, kWidth - kMargin, kHeight - kMargin / 2};
  svg += heading(title, 44, 2, true, free);
  return svg + heading(subtitle, 28, 3, false, free);
}

}  // namespace truestep::io::svg
