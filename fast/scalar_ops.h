#pragma once

#include <bit>
#include <cmath>

#include "truestep/fast/constants.h"

namespace truestep::fast {

/// The operations of a kernel body on one value. Every other back end must give the same bits.
template <class T>
struct ScalarOps {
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
};

}  // namespace truestep::fast
