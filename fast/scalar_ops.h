#pragma once

#include <bit>
#include <cmath>

#include "truestep/fast/constants.h"
#include "truestep/fast/float16.h"
#include "truestep/fast/word_ops.h"

namespace truestep::fast {

/// The operations of a kernel body on one value. Every other back end must give the same bits.
template <class T>
struct ScalarOps : WordOps {
  using Lane = T;
  using Bits = typename Constants<T>::Bits;

  static constexpr std::size_t lanes() { return 1; }
  static T load(const T* from) { return *from; }
  static void store(T a, T* to) { *to = a; }

  static T splat(T a) { return a; }
  static T constant(double a) { return static_cast<T>(a); }
  static T neg(T a) { return -a; }
  static T add(T a, T b) { return a + b; }
  static T sub(T a, T b) { return a - b; }
  static T mul(T a, T b) { return a * b; }
  static T div(T a, T b) { return a / b; }
  static T fma(T a, T b, T c) { return std::fma(a, b, c); }
  static T sqrt(T a) { return std::sqrt(a); }
  /// a < b ? yes : no
  static T if_less(T a, T b, T yes, T no) { return a < b ? yes : no; }

  /// kIntegers + the biased exponent of a positive a.
  static T exponent_into_fraction(T a) {
    return std::bit_cast<T>(std::bit_cast<Bits>(a) >> Constants<T>::kFractionBits |
                            std::bit_cast<Bits>(Constants<T>::kIntegers));
  }
  /// The power of two whose biased exponent is a - kIntegers.
  static T fraction_into_exponent(T a) {
    return std::bit_cast<T>(std::bit_cast<Bits>(a) << Constants<T>::kFractionBits);
  }

  // The rest serves 16-bit formats, which are computed in float.

  static Word to_word(float a) { return std::bit_cast<Word>(a); }
  static float from_word(Word a) { return std::bit_cast<float>(a); }
  /// Each lane's number.
  static Word places() { return 0; }
  static Word load_halves(const std::uint16_t* from) { return *from; }
  static void store_high_halves(Word a, std::uint16_t* to) { *to = a >> 16; }

  // These take twice as many elements as there are lanes.
  static void load_pairs(const T* from, T& even, T& odd) { even = from[0], odd = from[1]; }
  static void store_pairs(T even, T odd, T* to) { to[0] = even, to[1] = odd; }
  static Word load_words(const std::uint16_t* from) { return from[0] | Word{from[1]} << 16; }
  static void store_high_pairs(Word even, Word odd, std::uint16_t* to) {
    to[0] = even >> 16, to[1] = odd >> 16;
  }

  static float load_float16(const std::uint16_t* from) { return float16_value(*from); }
  static void store_float16(float a, std::uint16_t* to) { *to = float16_bits(a); }
};

}  // namespace truestep::fast
