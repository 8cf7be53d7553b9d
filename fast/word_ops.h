#pragma once

#include <cstdint>

namespace truestep::fast {

/// The integer operations of rounding-inl.h on one word, for a host or a device.
struct WordOps {
  using Word = std::uint32_t;

  static constexpr Word word(Word a) { return a; }
  static constexpr Word word_add(Word a, Word b) { return a + b; }
  static constexpr Word word_mul(Word a, Word b) { return a * b; }
  static constexpr Word word_and(Word a, Word b) { return a & b; }
  static constexpr Word word_xor(Word a, Word b) { return a ^ b; }
  template <int kBits>
  static constexpr Word shift_left(Word a) {
    return a << kBits;
  }
  template <int kBits>
  static constexpr Word shift_right(Word a) {
    return a >> kBits;
  }
  // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself
  static constexpr Word if_nan(float a, Word yes, Word no) { return a != a ? yes : no; }
};

}  // namespace truestep::fast
