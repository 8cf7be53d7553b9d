#pragma once

// ScalarOps on the device. The intrinsics state their rounding, so no compiler flag can fuse them.

#include "truestep/fast/coefficients.h"
#include "truestep/fast/constants.h"
#include "truestep/fast/noise.h"
#include "truestep/fast/word_ops.h"

namespace truestep::fast::cuda {

template <class T>
struct Intrinsics;

template <>
struct Intrinsics<float> {
  static __device__ float add(float a, float b) { return __fadd_rn(a, b); }
  static __device__ float sub(float a, float b) { return __fsub_rn(a, b); }
  static __device__ float mul(float a, float b) { return __fmul_rn(a, b); }
  static __device__ float div(float a, float b) { return __fdiv_rn(a, b); }
  static __device__ float fma(float a, float b, float c) { return __fmaf_rn(a, b, c); }
  static __device__ float sqrt(float a) { return __fsqrt_rn(a); }
  static __device__ std::uint32_t to_bits(float a) { return __float_as_uint(a); }
  static __device__ float from_bits(std::uint32_t a) { return __uint_as_float(a); }
};

template <>
struct Intrinsics<double> {
  static __device__ double add(double a, double b) { return __dadd_rn(a, b); }
  static __device__ double sub(double a, double b) { return __dsub_rn(a, b); }
  static __device__ double mul(double a, double b) { return __dmul_rn(a, b); }
  static __device__ double div(double a, double b) { return __ddiv_rn(a, b); }
  static __device__ double fma(double a, double b, double c) { return __fma_rn(a, b, c); }
  static __device__ double sqrt(double a) { return __dsqrt_rn(a); }
  static __device__ std::uint64_t to_bits(double a) { return __double_as_longlong(a); }
  static __device__ double from_bits(std::uint64_t a) {
    return __longlong_as_double(static_cast<long long>(a));
  }
};

template <class T>
struct DeviceOps : Intrinsics<T>, WordOps {
  using Lane = T;
  using Intrinsics<T>::from_bits;
  using Intrinsics<T>::to_bits;

  static __device__ T splat(T a) { return a; }
  static __device__ T constant(double a) { return static_cast<T>(a); }
  static __device__ T neg(T a) { return -a; }
  static __device__ T if_less(T a, T b, T yes, T no) { return a < b ? yes : no; }
  static __device__ T exponent_into_fraction(T a) {
    return from_bits(to_bits(a) >> Constants<T>::kFractionBits | to_bits(Constants<T>::kIntegers));
  }
  static __device__ T fraction_into_exponent(T a) {
    return from_bits(to_bits(a) << Constants<T>::kFractionBits);
  }
  static __device__ Word to_word(float a) { return __float_as_uint(a); }
  static __device__ float from_word(Word a) { return __uint_as_float(a); }
};

#undef TRUESTEP_KERNEL
#define TRUESTEP_KERNEL __device__ __forceinline__
#include "truestep/fast/arithmetic-inl.h"

}  // namespace truestep::fast::cuda
