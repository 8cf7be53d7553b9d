#pragma once

// A thread's loads and stores. It holds a pack of N neighbouring elements of each array. N is 1, or
// the pack is whole and lies in an array that is aligned to 16 bytes.

#include <array>

#include "truestep/fast/cuda/device_ops.cuh"
#include "truestep/fast/cuda/forms.h"

#ifdef __CUDACC__
#define TRUESTEP_UNROLL _Pragma("unroll")
#define TRUESTEP_DO_NOT_UNROLL _Pragma("unroll 1")
#else
#define TRUESTEP_UNROLL
#define TRUESTEP_DO_NOT_UNROLL
#endif

namespace truestep::fast::cuda {

template <class T, unsigned N>
using Pack = std::array<T, N>;

/// A pack as it lies in memory. A 16-bit format fills the first half.
template <class T, unsigned N>
using Words = std::array<std::uint32_t, N * sizeof(T) / 4>;

template <unsigned kBytes>
TRUESTEP_KERNEL void read_words(const void* from, std::uint32_t* words) {
  __builtin_assume(__isGlobal(from));
  if constexpr (kBytes == 2) {
    words[0] = *static_cast<const std::uint16_t*>(from);
  } else if constexpr (kBytes == 4) {
    words[0] = *static_cast<const std::uint32_t*>(from);
  } else if constexpr (kBytes == 8) {
    const uint2 two = *static_cast<const uint2*>(from);
    words[0] = two.x, words[1] = two.y;
  } else {
    const uint4 four = *static_cast<const uint4*>(from);
    words[0] = four.x, words[1] = four.y, words[2] = four.z, words[3] = four.w;
    if constexpr (kBytes > 16)
      read_words<kBytes - 16>(static_cast<const uint4*>(from) + 1, words + 4);
  }
}

/// nvcc would split an assignment into words, and __stwb is a strong store.
template <class Vector>
TRUESTEP_KERNEL void store_vector(const Vector& v, Vector* to) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Vector) == 8) {
    asm volatile("st.global.v2.u32 [%0], {%1, %2};" ::"l"(to), "r"(v.x), "r"(v.y));
  } else {
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(v.x), "r"(v.y), "r"(v.z),
                 "r"(v.w));
  }
#else
  *to = v;
#endif
}

template <unsigned kBytes>
TRUESTEP_KERNEL void write_words(const std::uint32_t* words, void* to) {
  __builtin_assume(__isGlobal(to));
  if constexpr (kBytes == 2) {
    *static_cast<std::uint16_t*>(to) = words[0];
  } else if constexpr (kBytes == 4) {
    *static_cast<std::uint32_t*>(to) = words[0];
  } else if constexpr (kBytes == 8) {
    store_vector(uint2{words[0], words[1]}, static_cast<uint2*>(to));
  } else {
    store_vector(uint4{words[0], words[1], words[2], words[3]}, static_cast<uint4*>(to));
    if constexpr (kBytes > 16) write_words<kBytes - 16>(words + 4, static_cast<uint4*>(to) + 1);
  }
}

/// Decoding is apart from this, so that a thread can start all of its loads before it waits for
/// any.
template <class T, unsigned N>
TRUESTEP_KERNEL Words<T, N> fetch(const void* array, Format format, std::size_t index) {
  Words<T, N> words{};
  if (sizeof(T) == sizeof(float) && is_narrow(format)) {
    read_words<2 * N>(static_cast<const std::uint16_t*>(array) + index, words.data());
  } else {
    read_words<sizeof(T) * N>(static_cast<const T*>(array) + index, words.data());
  }
  return words;
}

template <class T, unsigned N>
TRUESTEP_KERNEL Pack<T, N> decoded(const Words<T, N>& words, Format format) {
  const DeviceOps<T> o;
  Pack<T, N> pack{};
  if constexpr (sizeof(T) == sizeof(double)) {
    TRUESTEP_UNROLL
    for (unsigned j = 0; j < N; ++j)
      pack[j] = o.from_bits(std::uint64_t{words[2 * j + 1]} << 32 | words[2 * j]);
  } else if (format == Format::float32) {
    TRUESTEP_UNROLL
    for (unsigned j = 0; j < N; ++j) pack[j] = o.from_word(words[j]);
  } else if (format == Format::bfloat16) {
    TRUESTEP_UNROLL
    for (unsigned j = 0; j < N; ++j)
      pack[j] =
          j % 2 == 0 ? from_bfloat16(o, words[j / 2]) : o.from_word(words[j / 2] & 0xffff0000);
  } else {
    TRUESTEP_UNROLL
    for (unsigned j = 0; j < N; ++j)
      pack[j] = __half2float(__ushort_as_half(half_of(o, words[j / 2], j % 2 == 1)));
  }
  return pack;
}

template <class T, unsigned N>
TRUESTEP_KERNEL Pack<T, N> load(const void* array, Format format, std::size_t index) {
  return decoded<T, N>(fetch<T, N>(array, format, index), format);
}

// Each of these gives two neighbours in one word, with the first in its low half.

TRUESTEP_KERNEL std::uint32_t high_halves(std::uint32_t first, std::uint32_t second) {
  return __byte_perm(first, second, 0x7632);
}

TRUESTEP_KERNEL std::uint32_t nearest_bfloat16s(float first, float second) {
#if __CUDA_ARCH__ >= 800
  std::uint32_t word = 0;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(second), "f"(first));
  return word;
#else
  const DeviceOps<float> o;
  return high_halves(high_bfloat16(o, first), high_bfloat16(o, second));
#endif
}

TRUESTEP_KERNEL std::uint32_t nearest_float16s(float first, float second) {
#if __CUDA_ARCH__ >= 800
  std::uint32_t word = 0;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(second), "f"(first));
  return word;
#else
  return std::uint32_t{__half_as_ushort(__float2half_rn(second))} << 16 |
         __half_as_ushort(__float2half_rn(first));
#endif
}

/// A pack in a 16-bit format. A pack of one is its own neighbour.
template <unsigned N>
TRUESTEP_KERNEL std::array<std::uint32_t, (N + 1) / 2> narrowed(const Pack<float, N>& x,
                                                                Format format, bool stochastic,
                                                                const Noise& noise) {
  constexpr unsigned next = N > 1 ? 1 : 0;
  const DeviceOps<float> o;
  std::array<std::uint32_t, (N + 1) / 2> words{};
  if (stochastic) {
    Pack<std::uint32_t, N> push{};
    if constexpr (N == 1) {
      push[0] = noise_of_element(o, noise);
    } else {
      TRUESTEP_UNROLL
      for (unsigned j = 0; j < N; ++j)
        push[j] = half_of(o, noise_word(o, noise.counter, j / 2 * 2, noise), j % 2 == 1);
    }
    if (format == Format::bfloat16) {
      TRUESTEP_UNROLL
      for (unsigned j = 0; j < N; j += 2) {
        words[j / 2] = high_halves(high_bfloat16(o, x[j], push[j]),
                                   high_bfloat16(o, x[j + next], push[j + next]));
      }
    } else {
      TRUESTEP_UNROLL
      for (unsigned j = 0; j < N; j += 2) {
        words[j / 2] = nearest_float16s(float16_neighbour(o, x[j], push[j]),
                                        float16_neighbour(o, x[j + next], push[j + next]));
      }
    }
  } else if (format == Format::bfloat16) {
    TRUESTEP_UNROLL
    for (unsigned j = 0; j < N; j += 2) words[j / 2] = nearest_bfloat16s(x[j], x[j + next]);
  } else {
    TRUESTEP_UNROLL
    for (unsigned j = 0; j < N; j += 2) words[j / 2] = nearest_float16s(x[j], x[j + next]);
  }
  return words;
}

template <class T, unsigned N>
TRUESTEP_KERNEL void store(const Pack<T, N>& pack, void* array, Format format, std::size_t index,
                           bool stochastic = false, const Noise& noise = {}) {
  if constexpr (sizeof(T) == sizeof(float)) {
    if (is_narrow(format)) {
      return write_words<2 * N>(narrowed<N>(pack, format, stochastic, noise).data(),
                                static_cast<std::uint16_t*>(array) + index);
    }
  }
  constexpr unsigned each = sizeof(T) / 4;
  Words<T, N> words{};
  TRUESTEP_UNROLL
  for (unsigned j = 0; j < words.size(); ++j)
    words[j] = DeviceOps<T>::to_bits(pack[j / each]) >> 32 * (j % each);
  write_words<sizeof(T) * N>(words.data(), static_cast<T*>(array) + index);
}

}  // namespace truestep::fast::cuda
