#pragma once

#include <array>
#include <cstddef>

namespace truestep {

/// One value per enumerator.
template <class Enum, class Value, std::size_t Size>
struct EnumArray {
  std::array<Value, Size> values{};

  constexpr Value& operator[](Enum key) { return values[static_cast<std::size_t>(key)]; }
  constexpr const Value& operator[](Enum key) const {
    return values[static_cast<std::size_t>(key)];
  }
  bool operator==(const EnumArray&) const = default;
};

template <class Enum, std::size_t Size>
constexpr std::array<Enum, Size> first_values() {
  std::array<Enum, Size> values{};
  for (std::size_t k = 0; k < Size; ++k) values[k] = static_cast<Enum>(k);
  return values;
}

}  // namespace truestep
