#pragma once

#include <cstdint>

namespace truestep::fast {

/// Facts about a compute type, in a form that device code can use too.
template <class T>
struct Constants;

template <>
struct Constants<float> {
  using Bits = std::uint32_t;
  static constexpr int kFractionBits = 23;
  static constexpr float kBias = 127;
  static constexpr float kSmallestNormal = 0x1p-126F;
  static constexpr float kLargest = 0x1.fffffep127F;
  /// From here up, consecutive floats are consecutive integers.
  static constexpr float kIntegers = 0x1p23F;
  /// Series lengths whose first dropped term is below u/4 of the result.
  static constexpr int kLogTerms = 5;
  static constexpr int kExpTerms = 8;
};

template <>
struct Constants<double> {
  using Bits = std::uint64_t;
  static constexpr int kFractionBits = 52;
  static constexpr double kBias = 1023;
  static constexpr double kSmallestNormal = 0x1p-1022;
  static constexpr double kLargest = 0x1.fffffffffffffp1023;
  static constexpr double kIntegers = 0x1p52;
  static constexpr int kLogTerms = 10;
  static constexpr int kExpTerms = 14;
};

inline constexpr double kLn2 = 0x1.62e42fefa39efp-1;
inline constexpr double kSqrt2 = 0x1.6a09e667f3bcdp0;

/// log2((1 + s)/(1 - s)) = s (kAt<0> + kAt<1> s^2 + ...)
struct LogSeries {
  template <int K>
  static constexpr double kAt = 2 / (kLn2 * (2 * K + 1));
};

constexpr double exp_coefficient(int k) { return k == 0 ? 1 : exp_coefficient(k - 1) * kLn2 / k; }

/// 2^r = kAt<0> + kAt<1> r + ...
struct ExpSeries {
  template <int K>
  static constexpr double kAt = exp_coefficient(K);
};

}  // namespace truestep::fast
