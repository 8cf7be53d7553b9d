#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace truestep::oracle {

/// What the envelope needs from a vector of doubles, beyond + - * /; here with one lane.
struct ScalarLanes {
  using V = double;
  using M = bool;
  static constexpr std::size_t kSize = 1;

  static V set(double a) { return a; }
  static V load(const double* from) { return *from; }
  static void store(V a, double* to) { *to = a; }
  static V abs(V a) { return std::abs(a); }
  static V neg(V a) { return -a; }
  static V sqrt(V a) { return std::sqrt(a); }
  static V ceil(V a) { return std::ceil(a); }
  /// Marks a result that must be rounded, where numbers finer than doubles stand in for them.
  static V nearest_double(V a) { return a; }
  /// With a NaN among them, these two give b.
  static V max(V a, V b) { return a > b ? a : b; }
  static V min(V a, V b) { return a < b ? a : b; }
  /// The power of two at or below |a|.
  static V binade(V a) {
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(a) & 0x7ff0000000000000);
  }

  static M never() { return false; }
  static M less(V a, V b) { return a < b; }
  static M at_most(V a, V b) { return a <= b; }
  static M equal(V a, V b) { return a == b; }
  static M both(M a, M b) { return a && b; }
  static M either(M a, M b) { return a || b; }
  static M unless(M a, M exception) { return a && !exception; }
  static M invert(M a) { return !a; }
  static V select(M mask, V yes, V no) { return mask ? yes : no; }
  static bool any(M mask) { return mask; }
  /// Lane i in bit i.
  static unsigned bits(M mask) { return mask ? 1 : 0; }
};

}  // namespace truestep::oracle
