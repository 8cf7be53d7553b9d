#include "truestep/io/text/escape.h"

#include <array>

#include "truestep/rules/text.h"
#include "truestep/rules/utf8.h"

namespace truestep::io {

std::string well_formed(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::optional<Character> first = first_character(text);
    const bool is_allowed = first && first->code != 0xfffe && first->code != 0xffff;
    const std::size_t length = is_allowed ? first->bytes : 1;
    if (!is_allowed) {
      result += "\ufffd";
    } else if (text[0] == '\t' || text[0] == '\n' || text[0] == '\r') {
      result += text[0];
    } else {
      result += printable(text.substr(0, length));
    }
    text.remove_prefix(length);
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

std::string for_a_coq_comment(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if ((c == '*' && safe.ends_with('(')) || (c == ')' && safe.ends_with('*'))) safe += ' ';
    safe += c == '"' ? '\'' : c < ' ' || c > '~' ? '?' : c;
  }
  return safe;
}

}  // namespace truestep::io
