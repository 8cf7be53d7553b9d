#pragma once

// What all pictures share: their size, their type and their heading.

#include <fmt/core.h>

#include <vector>

#include "truestep/io/text/escape.h"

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

/// The room that well-formed text is given, in units of the font size. The reader's font is
/// unknown, so characters are only counted, as in a terminal with wide cells, and SVG's anchors do
/// the rest.
double room_for(std::string_view text);

struct TextBlock {
  std::vector<std::string> lines;  ///< well-formed; none for blank text
  double size = 0;
};

/// Wraps `text` to `width`, a little smaller if that saves a line. What takes more than
/// `most_lines` is set smaller still, and then cut.
TextBlock text_block(std::string_view text, double width, double size, std::size_t most_lines);

/// The opening of a picture, with its title and subtitle drawn. `free` is set to the room below
/// them.
std::string opening(std::string_view title, std::string_view subtitle, Box& free);

}  // namespace truestep::io::svg
