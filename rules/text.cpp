#include "truestep/rules/text.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "truestep/rules/utf8.h"

namespace truestep {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// Those that a terminal may obey, and those that reorder the text around them.
bool is_control(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return first <= code && code <= last; };
  return code < 0x20 || within(0x7f, 0x9f) || code == 0x61c || within(0x200e, 0x200f) ||
         within(0x2028, 0x202e) || within(0x2066, 0x2069);
}

std::string escaped(char32_t code) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = code < 0x100 ? "\\x" : "\\u";
  for (int shift = code < 0x100 ? 4 : 12; shift >= 0; shift -= 4)
    text += digits[code >> shift & 15U];
  return text;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::optional<Character> first = first_character(text);
    const auto [code, bytes] = first.value_or(Character{static_cast<unsigned char>(text[0])});
    if (first && !is_control(code)) {
      result += text.substr(0, bytes);
    } else {
      result += escaped(code);
    }
    text.remove_prefix(bytes);
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 300;
  return "'" + printable(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

std::string plain_punctuation(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 11> plain{{{"\u00a0", " "},
                                                                                 {"\u2009", " "},
                                                                                 {"\u202f", " "},
                                                                                 {"\u2212", "-"},
                                                                                 {"\u2013", "-"},
                                                                                 {"\u2018", "'"},
                                                                                 {"\u2019", "'"},
                                                                                 {"\u201c", "\""},
                                                                                 {"\u201d", "\""},
                                                                                 {"\u200b", ""},
                                                                                 {"\ufeff", ""}}};
  std::string result;
  while (!text.empty()) {
    std::pair step{text.substr(0, 1), text.substr(0, 1)};
    if (static_cast<unsigned char>(text[0]) >= 0x80) {
      for (const auto& entry : plain) {
        if (text.starts_with(entry.first)) step = entry;
      }
    }
    result += step.second;
    text.remove_prefix(step.first.size());
  }
  return result;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  const auto first = text.find_first_not_of(blank);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (true) {
    const auto end = text.find(separator);
    parts.emplace_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string wanted = lower_case(word.substr(0, 100));
  return *std::ranges::min_element(candidates, {}, [&](const std::string& candidate) {
    return edit_distance(wanted, candidate);
  });
}

}  // namespace truestep
