#include "truestep/fast/scalar.h"

namespace truestep::fast::scalar {

double read(const void* array, Format format, std::size_t i) {
  if (format == Format::float64) return static_cast<const double*>(array)[i];
  if (format == Format::float32) return static_cast<const float*>(array)[i];
  const std::uint32_t stored = static_cast<const std::uint16_t*>(array)[i];
  return format == Format::float16 ? float16_value(stored)
                                   : from_bfloat16(ScalarOps<float>{}, stored);
}

void write(double value, void* array, Format format, std::size_t i,
           std::optional<std::uint32_t> noise) {
  const ScalarOps<float> o;
  const auto x = static_cast<float>(value);
  if (format == Format::float64) {
    static_cast<double*>(array)[i] = value;
  } else if (format == Format::float32) {
    static_cast<float*>(array)[i] = x;
  } else if (format == Format::bfloat16) {
    o.store_high_halves(noise ? high_bfloat16(o, x, *noise) : high_bfloat16(o, x),
                        static_cast<std::uint16_t*>(array) + i);
  } else {
    static_cast<std::uint16_t*>(array)[i] =
        float16_bits(noise ? float16_neighbour(o, x, *noise) : x);
  }
}

}  // namespace truestep::fast::scalar
