#include "truestep/rules/number.h"

#include <array>
#include <charconv>
#include <cmath>

#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep {

namespace {

std::string_view unsigned_part(std::string_view text) {
  return text.substr(text.starts_with('+') || text.starts_with('-') ? 1 : 0);
}

// A double has at most 767 significant digits.
std::string exact_decimal(double value) {
  std::array<char, 800> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), value, std::chars_format::general, 767).ptr};
}

}  // namespace

bool is_hexadecimal(std::string_view text) {
  return unsigned_part(text).starts_with("0x") || unsigned_part(text).starts_with("0X");
}

std::optional<double> parse_double(std::string_view text) {
  const bool hexadecimal = is_hexadecimal(text);
  const std::string_view digits = unsigned_part(text).substr(hexadecimal ? 2 : 0);
  if (digits.starts_with('-')) return std::nullopt;
  double value = 0;
  const char* const end = digits.data() + digits.size();
  const auto result = std::from_chars(
      digits.data(), end, value, hexadecimal ? std::chars_format::hex : std::chars_format::general);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return text.starts_with('-') ? -value : value;
}

Number Number::decimal(std::string_view text) {
  const std::optional<double> value = parse_double(text);
  if (!value || !std::isfinite(*value)) {
    const bool comma = text.find(',') != std::string_view::npos;
    throw InputError(quote(text) + " is not a finite decimal number in the range of a double" +
                     (comma ? "; write a decimal point, and no thousands separator" : ""));
  }
  Number number;
  number.value_ = *value;
  number.text_ = is_hexadecimal(text) ? exact_decimal(*value)
                                      : std::string(text.substr(text.starts_with('+') ? 1 : 0));
  return number;
}

Number Number::binary(double value, Format recorded_in) {
  Number number;
  number.value_ = value;
  number.recorded_in_ = recorded_in;
  return number;
}

Number Number::within(double radius) const {
  Number number = *this;
  number.radius_ = radius;
  return number;
}

std::string Number::text() const {
  return is_decimal() ? text_ : shortest_decimal(value_, recorded_in_);
}

}  // namespace truestep
