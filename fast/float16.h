#pragma once

// float16 in portable code. Vector units and devices have instructions that give the same values.

#include <bit>
#include <cmath>
#include <cstdint>

namespace truestep::fast {

inline float float16_value(std::uint32_t stored) {
  const std::uint32_t sign = (stored & 0x8000U) << 16;
  const std::uint32_t size = stored & 0x7fffU;
  if (size < 0x400) return std::copysign(size * 0x1p-24F, std::bit_cast<float>(sign));
  const std::uint32_t rebias = size < 0x7c00 ? 127 - 15 : 255 - 31;
  return std::bit_cast<float>(sign | ((size << 13) + (rebias << 23)));
}

/// To nearest, and ties to even.
inline std::uint32_t float16_bits(float value) {
  const std::uint32_t sign = std::bit_cast<std::uint32_t>(value) >> 16 & 0x8000U;
  const float size = std::abs(value);
  if (std::isnan(size)) return sign | 0x7e00U;
  if (size >= 0x1p16F) return sign | 0x7c00U;
  // Floats from 1/2 to 1 have the spacing of float16's subnormals, so the sum rounds to one.
  if (size < 0x1p-14F) return sign | (std::bit_cast<std::uint32_t>(size + 0.5F) & 0x7ffU);
  const std::uint32_t rebiased = std::bit_cast<std::uint32_t>(size) - ((127U - 15U) << 23);
  return sign | (rebiased + 0xfff + (rebiased >> 13 & 1)) >> 13;
}

}  // namespace truestep::fast
