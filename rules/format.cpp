#include "truestep/rules/format.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <vector>

#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep {

std::string to_string(Format format) { return std::string(info(format).name); }

Format parse_format(std::string_view text) {
  std::vector<std::string> names;
  const std::string word = lower_case(text.substr(text.rfind('.') + 1));  // as in torch.float32
  for (const Format format : kFormats) {
    if (word == info(format).name || word == info(format).short_name) return format;
    names.push_back(to_string(format));
  }
  throw InputError("unknown number format " + quote(text) + "; did you mean " +
                   nearest(text, names) + "? The formats are " + join(names, ", "));
}

double round_to(Format format, double value) {
  if (format == Format::float64 || !std::isfinite(value)) return value;
  const FormatInfo target = info(format);
  constexpr std::uint64_t exponent_bits = std::uint64_t{0x7ff} << 52;
  const auto binade = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & exponent_bits);
  const double spacing = 2 * target.unit_roundoff * std::max(binade, target.smallest_normal);
  const double rounded = std::nearbyint(value / spacing) * spacing;
  if (std::abs(rounded) <= target.largest) return rounded;
  return std::copysign(std::numeric_limits<double>::infinity(), value);
}

std::string shortest_decimal(double value, Format format) {
  std::array<char, 32> text{};
  char* const first = text.data();
  char* const last = first + text.size();
  const bool narrow = format != Format::float64 && round_to(Format::float32, value) == value;
  return {first, narrow ? std::to_chars(first, last, static_cast<float>(value)).ptr
                        : std::to_chars(first, last, value).ptr};
}

}  // namespace truestep
