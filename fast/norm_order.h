#pragma once

// The order in which every back end adds the squares of |g|^2:
//
// 1. A tensor is cut into blocks. Element i of a block joins running sum i mod kNormLanes, in the
//    compute format. All later additions are in double.
// 2. Each group of neighbouring lanes is added in order; then the groups; then a tensor's blocks;
//    and then, for a global norm, the tensors.

#include <cstddef>

namespace truestep::fast {

inline constexpr std::size_t kNormBlock = 16384;
inline constexpr std::size_t kNormGroups = 32;

/// A group is 32 bytes, which one CUDA thread holds.
template <class T>
inline constexpr std::size_t kGroupSize = 32 / sizeof(T);
template <class T>
inline constexpr std::size_t kNormLanes = kNormGroups* kGroupSize<T>;

constexpr std::size_t count_pieces(std::size_t size, std::size_t piece) {
  return (size + piece - 1) / piece;
}

constexpr double add_in_order(const double* terms, std::size_t count) {
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += terms[i];
  return sum;
}

}  // namespace truestep::fast
