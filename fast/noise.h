#pragma once

// The keys of the counter-based generator. An element's noise is a function of the seed, the
// tensor, the array, the step and the element's index, and of nothing else.

#include <cstddef>
#include <cstdint>

namespace truestep::fast {

/// One step of SplitMix64 from the state z: a bijection.
constexpr std::uint64_t scrambled(std::uint64_t z) {
  z += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

constexpr std::uint64_t tensor_key(std::uint64_t seed, std::uint64_t id) {
  return scrambled(scrambled(seed) ^ id);
}

/// A counter has 32 bits, so this serves the elements that share the rest of `index`.
constexpr std::uint64_t noise_key(std::uint64_t tensor, std::int64_t t, std::uint64_t index) {
  return scrambled((tensor ^ scrambled(static_cast<std::uint64_t>(t))) + (index >> 32));
}

/// Where the stores of one array find their noise.
struct Noise {
  std::uint64_t key = 0;
  std::uint32_t counter = 0;     ///< the index of the first element
  std::uint32_t multiplier = 0;  ///< odd, and the array's own
};

constexpr Noise param_noise(std::uint64_t key, std::uint64_t index) {
  return {key, static_cast<std::uint32_t>(index), 0xc2b2ae35};
}

constexpr Noise state_noise(std::uint64_t key, std::uint64_t index, std::size_t state) {
  const std::uint32_t multiplier = state == 0 ? 0x7feb352d : state == 1 ? 0x846ca68b : 0x27d4eb2f;
  return {key, static_cast<std::uint32_t>(index), multiplier};
}

}  // namespace truestep::fast
