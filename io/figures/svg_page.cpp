#include "truestep/io/figures/svg_page.h"

#include <algorithm>

#include "truestep/rules/text.h"
#include "truestep/rules/utf8.h"

namespace truestep::io::svg {
namespace {

/// A typewriter's letters take 0.6, and those of other fonts less on average.
constexpr double kCell = 2.0 / 3;
/// East Asian scripts and emoji begin here, and take two cells.
constexpr char32_t kFirstWide = 0x2e80;

/// The longest start of `text` that has room: whole characters, and at least one.
std::string_view start_within(std::string_view text, double room) {
  std::size_t end = 0;
  while (end < text.size()) {
    const std::size_t bytes = first_character(text.substr(end)).value().bytes;
    room -= room_for(text.substr(end, bytes));
    if (room < 0 && end > 0) break;
    end += bytes;
  }
  return text.substr(0, end);
}

/// Breaks at spaces, or within a word that is longer than a line.
std::vector<std::string> wrapped(std::string_view text, double room) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::size_t end = start_within(text, room).size();
    if (end < text.size()) end = std::min(end, text.rfind(' ', end));
    lines.emplace_back(trim(text.substr(0, end)));
    text = trim(text.substr(end));
  }
  return lines;
}

/// Takes its height from the top of `free`.
std::string heading(const TextBlock& block, std::string_view style, Box& free) {
  std::string svg;
  for (const std::string& line : block.lines) {
    svg += text_at(free.left, free.top + block.size, block.size, style, xml_escaped(line));
    free.top += kLineHeight * block.size;
  }
  return svg;
}

}  // namespace

double room_for(std::string_view text) {
  int cells = 0;
  while (!text.empty()) {
    const Character first = first_character(text).value();
    cells += first.code < kFirstWide ? 1 : 2;
    text.remove_prefix(first.bytes);
  }
  return cells * kCell;
}

TextBlock text_block(std::string_view text, double width, double size, std::size_t most_lines) {
  std::string flat = well_formed(trim(text));
  std::ranges::replace_if(
      flat, [](char letter) { return letter == '\t' || letter == '\n' || letter == '\r'; }, ' ');
  const auto set_in = [&](double smaller) {
    return TextBlock{wrapped(flat, width / smaller), smaller};
  };
  const TextBlock full = set_in(size), small = set_in(0.85 * size);
  TextBlock block = small.lines.size() < full.lines.size() ? small : full;
  if (block.lines.size() > most_lines) block = set_in(0.7 * size);
  if (block.lines.size() <= most_lines) return block;
  const std::string rest = block.lines[most_lines - 1] + ' ' + block.lines[most_lines];
  block.lines.resize(most_lines);
  block.lines.back() = std::string(start_within(rest, width / block.size - kCell)) + "\u2026";
  return block;
}

std::string opening(std::string_view title, std::string_view subtitle, Box& free) {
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
  svg += heading(text_block(title, kInnerWidth, 36, 2), R"( font-weight="bold")", free);
  return svg + heading(text_block(subtitle, kInnerWidth, 24, 4),
                       fmt::format(R"( fill="{}")", kFaintInk), free);
}

}  // namespace truestep::io::svg
