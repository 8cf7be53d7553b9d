#pragma once

// The keys of the counter-based generator. An element's noise is a function of the seed, the
// tensor, the step and the element's index, and of nothing else.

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

/// An element has two words of noise, and each half of a word serves one store.
struct NoiseKeys {
  std::uint64_t first = 0;   ///< its low half rounds state 0, and its high half state 1
  std::uint64_t second = 0;  ///< the parameter, and state 2
};

/// A counter has 32 bits, so these serve the elements that share the rest of `index`.
constexpr NoiseKeys noise_keys(std::uint64_t tensor, std::int64_t t, std::uint64_t index) {
  const std::uint64_t step = scrambled(tensor ^ scrambled(static_cast<std::uint64_t>(t)));
  const std::uint64_t first = scrambled(step ^ index >> 32);
  return {first, scrambled(first)};
}

}  // namespace truestep::fast
