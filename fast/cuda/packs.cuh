#pragma once

// A thread's loads and stores. It holds a pack of each array: 8 floats, or 4 doubles.

#include <array>

#include "truestep/fast/cuda/device_ops.cuh"
#include "truestep/fast/norm_order.h"
#include "truestep/fast/operands.h"

#ifdef __CUDACC__
#define TRUESTEP_UNROLL _Pragma("unroll")
#else
#define TRUESTEP_UNROLL
#endif

namespace truestep::fast::cuda {

template <class T>
using Pack = std::array<T, kGroupSize<T>>;

/// A pack as it lies in memory: eight words, or four for a 16-bit format.
using Words = std::array<std::uint32_t, 8>;

/// The elements of a tensor that one pack holds. `count` is less than a pack only at its end.
struct Place {
  std::size_t index;
  unsigned count;
};

template <class T>
TRUESTEP_KERNEL Place place_at(std::size_t index, std::size_t end) {
  return {index, static_cast<unsigned>(end - index < kGroupSize<T> ? end - index : kGroupSize<T>)};
}

template <class T>
TRUESTEP_KERNEL bool is_narrow(Format format) {
  return sizeof(T) == sizeof(float) && format != Format::float32;
}

template <class T>
TRUESTEP_KERNEL bool is_whole_and_aligned(const void* first, Place place) {
  return place.count == kGroupSize<T> && reinterpret_cast<std::uintptr_t>(first) % 16 == 0;
}

/// What lies past the tensor's end reads as zero. Decoding is apart from this, so that a thread
/// can start all of its loads before it waits for any.
template <class T>
TRUESTEP_KERNEL Words fetch(const void* array, Format format, Place place) {
  const bool narrow = is_narrow<T>(format);
  const void* const first =
      static_cast<const char*>(array) + place.index * (narrow ? 2 : sizeof(T));
  __builtin_assume(__isGlobal(first));
  Words words{};
  if (is_whole_and_aligned<T>(first, place)) {
    const uint4 low = static_cast<const uint4*>(first)[0];
    const uint4 high = narrow ? uint4{} : static_cast<const uint4*>(first)[1];
    words = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
  } else if (narrow) {
    TRUESTEP_UNROLL
    for (unsigned j = 0; j < 8; ++j) {
      if (j < place.count)
        words[j / 2] |= std::uint32_t{static_cast<const std::uint16_t*>(first)[j]} << 16 * (j % 2);
    }
  } else {
    TRUESTEP_UNROLL
    for (std::size_t j = 0; j < 8; ++j) {
      if (4 * j < place.count * sizeof(T)) words[j] = static_cast<const std::uint32_t*>(first)[j];
    }
  }
  return words;
}

template <class T>
TRUESTEP_KERNEL void put(const Words& words, void* array, Format format, Place place) {
  const bool narrow = is_narrow<T>(format);
  void* const first = static_cast<char*>(array) + place.index * (narrow ? 2 : sizeof(T));
  __builtin_assume(__isGlobal(first));
  if (is_whole_and_aligned<T>(first, place)) {
    __stwb(static_cast<uint4*>(first), uint4{words[0], words[1], words[2], words[3]});
    if (!narrow)
      __stwb(static_cast<uint4*>(first) + 1, uint4{words[4], words[5], words[6], words[7]});
  } else if (narrow) {
    TRUESTEP_UNROLL
    for (unsigned j = 0; j < 8; ++j) {
      if (j < place.count) static_cast<std::uint16_t*>(first)[j] = words[j / 2] >> 16 * (j % 2);
    }
  } else {
    TRUESTEP_UNROLL
    for (std::size_t j = 0; j < 8; ++j) {
      if (4 * j < place.count * sizeof(T)) static_cast<std::uint32_t*>(first)[j] = words[j];
    }
  }
}

template <class T>
TRUESTEP_KERNEL Pack<T> decoded(const Words& words, Format format) {
  const DeviceOps<T> o;
  Pack<T> pack{};
  if constexpr (sizeof(T) == sizeof(double)) {
    TRUESTEP_UNROLL
    for (std::size_t j = 0; j < pack.size(); ++j)
      pack[j] = o.from_bits(std::uint64_t{words[2 * j + 1]} << 32 | words[2 * j]);
  } else if (format == Format::float32) {
    TRUESTEP_UNROLL
    for (std::size_t j = 0; j < pack.size(); ++j) pack[j] = o.from_word(words[j]);
  } else if (format == Format::bfloat16) {
    TRUESTEP_UNROLL
    for (std::size_t j = 0; j < pack.size(); ++j)
      pack[j] = from_bfloat16(o, half_of(o, words[j / 2], j % 2 == 1));
  } else {
    TRUESTEP_UNROLL
    for (std::size_t j = 0; j < pack.size(); ++j)
      pack[j] = __half2float(__ushort_as_half(half_of(o, words[j / 2], j % 2 == 1)));
  }
  return pack;
}

/// How one array of a pack is rounded.
struct Noise {
  bool is_on;
  bool high;
  std::uint64_t key;
  std::uint32_t counter;
};

TRUESTEP_KERNEL std::uint32_t narrowed(float x, Format format, const Noise& noise, std::size_t j) {
  const DeviceOps<float> o;
  if (!noise.is_on) {
    return format == Format::bfloat16 ? high_bfloat16(o, x) >> 16
                                      : __half_as_ushort(__float2half_rn(x));
  }
  const std::uint32_t counter = noise.counter + static_cast<std::uint32_t>(j);
  const std::uint32_t bits = half_of(o, noise_word(o, counter, noise.key), noise.high);
  return format == Format::bfloat16
             ? high_bfloat16(o, x, bits) >> 16
             : __half_as_ushort(__float2half_rn(float16_neighbour(o, x, bits)));
}

template <class T>
TRUESTEP_KERNEL Words encoded(const Pack<T>& pack, Format format, const Noise& noise) {
  const DeviceOps<T> o;
  Words words{};
  if constexpr (sizeof(T) == sizeof(double)) {
    TRUESTEP_UNROLL
    for (std::size_t j = 0; j < words.size(); ++j)
      words[j] = o.to_bits(pack[j / 2]) >> 32 * (j % 2);
  } else if (format == Format::float32) {
    TRUESTEP_UNROLL
    for (std::size_t j = 0; j < pack.size(); ++j) words[j] = o.to_word(pack[j]);
  } else {
    TRUESTEP_UNROLL
    for (std::size_t j = 0; j < pack.size(); ++j)
      words[j / 2] |= narrowed(pack[j], format, noise, j) << 16 * (j % 2);
  }
  return words;
}

template <class T>
TRUESTEP_KERNEL Pack<T> load(const void* array, Format format, Place place) {
  return decoded<T>(fetch<T>(array, format, place), format);
}

template <class T>
TRUESTEP_KERNEL void store(const Pack<T>& pack, void* array, Format format, Place place,
                           const Noise& noise) {
  put<T>(encoded<T>(pack, format, noise), array, format, place);
}

}  // namespace truestep::fast::cuda
