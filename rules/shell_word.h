#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace truestep {

/// A blank, and the word as a POSIX shell must be given it.
inline std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_./=,+:").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return " " + word;
  std::string quoted = " '";
  for (const char letter : word)
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

}  // namespace truestep
