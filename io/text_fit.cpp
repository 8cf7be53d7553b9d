#include "truestep/io/text_fit.h"

#include <algorithm>

#include "truestep/io/escape.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

/// DejaVu Sans's advances, rounded up by class. A character's width goes to its first byte.
double advance(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  const auto among = [&](std::string_view set) { return set.find(letter) != set.npos; };
  if (byte >= 0xe0) return byte >= 0xf0 ? 1.3 : 1.05;
  if (byte >= 0x80) return byte >= 0xc0 ? 0.9 : 0;
  if (among(" ijlIJ.,:;'|/\\")) return 0.34;
  if (among("frt()[]-!")) return 0.42;
  if (among("mMW@%")) return 1;
  if (among("w=+<>^~#&")) return 0.84;
  return letter >= 'A' && letter <= 'Z' ? 0.79 : 0.64;
}

/// How many bytes fit into `width`; whole characters, and at least one.
std::size_t fitting(std::string_view text, double width) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    width -= advance(text[i]);
    if (width < 0 && i > 0 && advance(text[i]) > 0) return i;
  }
  return text.size();
}

/// Breaks at spaces, or within a word that is longer than a line.
std::vector<std::string> wrapped(std::string_view text, double width) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::size_t end = fitting(text, width);
    if (end < text.size()) end = std::min(end, text.rfind(' ', end));
    lines.emplace_back(trim(text.substr(0, end)));
    text = trim(text.substr(end));
  }
  return lines;
}

}  // namespace

double text_width(std::string_view text) {
  double width = 0;
  for (const char letter : text) width += advance(letter);
  return width;
}

FittedText fit_text(std::string_view text, double width, double size, std::size_t lines) {
  std::string flat = well_formed(trim(text));
  std::ranges::replace_if(
      flat, [](char letter) { return letter == '\t' || letter == '\n' || letter == '\r'; }, ' ');
  const double whole = text_width(flat);
  if (whole > 0 && whole * size * 0.75 <= width) return {{flat}, std::min(size, width / whole)};

  FittedText fitted;
  for (const double shrink : {0.85, 0.75, 2.0 / 3}) {
    fitted = {wrapped(flat, width / (size * shrink)), size * shrink};
    if (fitted.lines.size() <= lines) return fitted;
  }
  constexpr std::string_view ellipsis = "\u2026";
  std::string last = fitted.lines[lines - 1] + ' ' + fitted.lines[lines];
  last.resize(fitting(last, width / fitted.size - text_width(ellipsis)));
  fitted.lines.resize(lines);
  fitted.lines.back() = last.append(ellipsis);
  return fitted;
}

}  // namespace truestep::io
