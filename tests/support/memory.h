#pragma once

// A subject's view of its arrays, in any format and layout.

#include <bit>
#include <cmath>
#include <cstdint>

#include "truestep/oracle/subjects/truestep_subject.h"
#include "truestep/rules/format.h"

namespace truestep::testing {

inline float narrowed(Format format, double value) {
  return static_cast<float>(round_to(format, value));
}

/// Adds `noise` spacings to the magnitude, and truncates.
inline float directed(Format format, double value, double noise) {
  if (value == 0 || !std::isfinite(value)) return static_cast<float>(value);
  const double spacing = 2 * info(format).unit_roundoff *
                         std::max(std::ldexp(1, std::ilogb(value)), info(format).smallest_normal);
  return narrowed(format,
                  std::copysign(std::floor(std::abs(value) / spacing + noise) * spacing, value));
}

class Memory {
 public:
  Memory(const truestep_tensor& tensor, const truestep_array& array, bool ignores_strides = false,
         bool rounds_down = false)
      : tensor_(tensor),
        array_(array),
        ignores_strides_(ignores_strides),
        data_(static_cast<char*>(array.data)) {
    if (rounds_down) data_ -= reinterpret_cast<std::uintptr_t>(data_) % 16;
  }

  [[nodiscard]] Format format() const {
    return static_cast<Format>(std::countr_zero(static_cast<unsigned>(array_.dtype)));
  }

  float operator[](std::int64_t i) const {
    if (format() == Format::float32) return at<float>(i);
    const std::uint32_t bits = at<std::uint16_t>(i);
    if (format() == Format::bfloat16) return std::bit_cast<float>(bits << 16);
    const std::uint32_t size = (bits & 0x7fff) << 13;
    const float value = size >= 0x7c00 << 13 ? std::bit_cast<float>(size | 0x7f800000)
                                             : std::bit_cast<float>(size) * 0x1p112F;
    return bits >> 15 != 0 ? -value : value;
  }

  void set(std::int64_t i, double exact) const {
    const float value = narrowed(format(), exact);
    if (format() == Format::float32) {
      at<float>(i) = value;
    } else if (format() == Format::bfloat16) {
      at<std::uint16_t>(i) = std::bit_cast<std::uint32_t>(value) >> 16;
    } else {
      const std::uint32_t size = std::bit_cast<std::uint32_t>(std::abs(value) * 0x1p-112F) >> 13;
      at<std::uint16_t>(i) = (std::signbit(value) ? 0x8000 : 0) | (std::isnan(value)   ? 0x7e00
                                                                   : std::isinf(value) ? 0x7c00
                                                                                       : size);
    }
  }

 private:
  template <class T>
  [[nodiscard]] T& at(std::int64_t i) const {
    std::int64_t offset = 0;
    for (int axis = tensor_.rank - 1; axis > 0 && !ignores_strides_; i /= tensor_.shape[axis--]) {
      offset += i % tensor_.shape[axis] * array_.strides[axis];
    }
    return reinterpret_cast<T*>(data_)[offset + i * (ignores_strides_ ? 1 : array_.strides[0])];
  }

  const truestep_tensor& tensor_;
  const truestep_array& array_;
  bool ignores_strides_;
  char* data_;
};

}  // namespace truestep::testing
