#include "truestep/io/escape.h"

#include <array>
#include <bit>

#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

/// The length of the character that `text` starts with, or 0 if UTF-8 or XML forbids it.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = std::countl_one(lead);
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const char letter : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >> 6 != 2) return 0;
    code = code << 6 | (byte & 0x3fU);
  }
  constexpr std::array<char32_t, 3> least{0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool no_character = code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return code < least[length - 2] || surrogate || no_character ? 0 : length;
}

}  // namespace

std::string well_formed(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    if (length == 0) {
      result += "\ufffd";
    } else if (text[0] == '\t' || text[0] == '\n' || text[0] == '\r') {
      result += text[0];
    } else {
      result += printable(text.substr(0, length));
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

std::string xml_escaped(std::string_view text) {
  // A parser turns literal tabs and line ends in an attribute into spaces.
  constexpr std::string_view special = "&<>\"'\t\n\r";
  constexpr std::array<std::string_view, special.size()> entities{
      "&amp;", "&lt;", "&gt;", "&quot;", "&apos;", "&#9;", "&#10;", "&#13;"};
  std::string result;
  for (const char letter : well_formed(text)) {
    const auto found = special.find(letter);
    result += found == std::string_view::npos ? std::string_view(&letter, 1) : entities[found];
  }
  return result;
}

std::string csv_cell(std::string_view text) {
  std::string cell = well_formed(text);
  if (trim(cell).find_first_of("=+-@") == 0) cell.insert(0, 1, '\'');
  // Some locales' spreadsheets split at semicolons or tabs.
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace truestep::io
