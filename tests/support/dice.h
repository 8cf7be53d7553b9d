#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace truestep::testing {

/// Seeded random choices, the same with every standard library (SplitMix64).
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }
  std::size_t below(std::size_t count) { return (bits() >> 32) * count >> 32; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  bool coin() { return one_in(2); }
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53;
  }
  /// A random sign and mantissa, with an exponent from `low` to `high`.
  double sized(int low, int high) {
    const double mantissa = uniform(1, 2);
    const int exponent = low + static_cast<int>(below(high - low + 1));
    return std::ldexp(coin() ? mantissa : -mantissa, exponent);
  }
  template <class T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }
  template <class T>
  const T& pick(const std::vector<T>& items) {
    return items[below(items.size())];
  }

 private:
  std::uint64_t state_;
};

}  // namespace truestep::testing
