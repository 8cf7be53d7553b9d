#pragma once

// SVG neither measures nor wraps text, so that is done here, for the widest common sans-serif font.

#include <string>
#include <string_view>
#include <vector>

namespace truestep::io {

/// A generous estimate of the width of well-formed text, in units of the font size.
double text_width(std::string_view text);

struct FittedText {
  std::vector<std::string> lines;  ///< well-formed; none for blank text
  double size = 0;
};

/// Fits `text` into `width` on at most `lines` lines. It shrinks from `size` to three quarters of
/// that to stay on one line; failing that it wraps, shrinks to two thirds, and ends in an ellipsis.
FittedText fit_text(std::string_view text, double width, double size, std::size_t lines);

}  // namespace truestep::io
