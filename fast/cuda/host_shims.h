#pragma once

// What nvcc supplies to device code, for a host compiler.

#include <bit>
#include <cmath>
#include <cstdint>

#include "truestep/fast/float16.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __global__
#define __device__
#define __forceinline__ inline
#define __grid_constant__
#define __launch_bounds__(threads, blocks)
#define __builtin_assume(condition)

namespace truestep::fast::cuda {

struct Dimension {
  unsigned x = 0;
};
inline thread_local Dimension gridDim, blockDim, blockIdx, threadIdx;

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
struct alignas(8) uint2 {
  unsigned x, y;
};

struct __half {
  std::uint16_t bits;
};
inline __half __ushort_as_half(std::uint16_t bits) { return {bits}; }
inline std::uint16_t __half_as_ushort(__half a) { return a.bits; }
inline float __half2float(__half a) { return float16_value(a.bits); }
inline __half __float2half_rn(float a) { return {static_cast<std::uint16_t>(float16_bits(a))}; }

/// Each digit of `choice` picks one of the eight bytes of a and b.
inline unsigned __byte_perm(unsigned a, unsigned b, unsigned choice) {
  const std::uint64_t bytes = std::uint64_t{b} << 32 | a;
  unsigned word = 0;
  for (int k = 0; k < 4; ++k) word |= (bytes >> 8 * (choice >> 4 * k & 7) & 0xff) << 8 * k;
  return word;
}

inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fmaf_rn(float a, float b, float c) { return std::fma(a, b, c); }
inline float __fsqrt_rn(float a) { return std::sqrt(a); }
inline unsigned __float_as_uint(float a) { return std::bit_cast<unsigned>(a); }
inline float __uint_as_float(unsigned a) { return std::bit_cast<float>(a); }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dsub_rn(double a, double b) { return a - b; }
inline double __dmul_rn(double a, double b) { return a * b; }
inline double __ddiv_rn(double a, double b) { return a / b; }
inline double __fma_rn(double a, double b, double c) { return std::fma(a, b, c); }
inline double __dsqrt_rn(double a) { return std::sqrt(a); }
inline long long __double_as_longlong(double a) { return std::bit_cast<long long>(a); }
inline double __longlong_as_double(long long a) { return std::bit_cast<double>(a); }

}  // namespace truestep::fast::cuda
// NOLINTEND(bugprone-reserved-identifier)
