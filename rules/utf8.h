#pragma once

#include <array>
#include <bit>
#include <optional>
#include <string_view>

namespace truestep {

struct Character {
  char32_t code = 0;
  std::size_t bytes = 1;
};

/// What `text`, which is not empty, starts with. Nothing if that is not UTF-8.
inline std::optional<Character> first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = std::countl_one(lead);
  if (length == 0) return Character{lead};
  if (length == 1 || length > 4 || length > text.size()) return std::nullopt;
  char32_t code = lead & (0x7fU >> length);
  for (const char letter : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >> 6 != 2) return std::nullopt;
    code = code << 6 | (byte & 0x3fU);
  }
  constexpr std::array<char32_t, 3> least{0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < least[length - 2] || surrogate || code > 0x10ffff) return std::nullopt;
  return Character{code, length};
}

}  // namespace truestep
