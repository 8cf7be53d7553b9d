#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace truestep {

enum class Format : std::uint8_t { float64, float32, bfloat16, float16 };

inline constexpr std::array kFormats{Format::float64, Format::float32, Format::bfloat16,
                                     Format::float16};

struct FormatInfo {
  std::string_view name;
  std::string_view short_name;
  int bytes;
  double unit_roundoff;  ///< u = 2^-p for p significant bits
  double smallest_normal;
  double largest;
};

inline constexpr std::array<FormatInfo, kFormats.size()> kFormatInfo{{
    {"float64", "fp64", 8, 0x1p-53, 0x1p-1022, 0x1.fffffffffffffp1023},
    {"float32", "fp32", 4, 0x1p-24, 0x1p-126, 0x1.fffffep127},
    {"bfloat16", "bf16", 2, 0x1p-8, 0x1p-126, 0x1.fep127},
    {"float16", "fp16", 2, 0x1p-11, 0x1p-14, 0x1.ffcp15},
}};

constexpr FormatInfo info(Format format) { return kFormatInfo[static_cast<std::size_t>(format)]; }

/// Whether every value of `inner` is a value of `outer`.
constexpr bool holds(Format outer, Format inner) {
  return outer == inner || info(outer).bytes > info(inner).bytes;
}

std::string to_string(Format format);
Format parse_format(std::string_view text);

/// The nearest value of `format`, ties to even; overflow gives infinity.
double round_to(Format format, double value);

/// The shortest decimal that reads back as `value` in `format` (in float32 for 16-bit formats).
std::string shortest_decimal(double value, Format format = Format::float64);

}  // namespace truestep
