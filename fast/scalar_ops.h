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
  /// `first` in the first lane, and one more in each of the others.
  static Word count_from(Word first) { return first; }
  static Word load_halves(const std::uint16_t* from) { return *from; }
  static void store_high_halves(Word a, std::uint16_t* to) { *to = a >> 16; }
  static float load_float16(const std::uint16_t* from) { return float16_value(*from); }
  static void store_float16(float a, std::uint16_t* to) { *to = float16_bits(a); }
};

}  // namespace truestep::fast
