#include "truestep/rules/number.h"

#include <charconv>
#include <cmath>

#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep {

std::optional<double> parse_double(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

Number Number::decimal(std::string_view text) {
  const std::optional<double> value = parse_double(text);
  if (!value || !std::isfinite(*value)) {
    throw InputError(quote(text) + " is not a finite decimal number in the range of a double");
  }
  Number number;
  number.value_ = *value;
  number.text_ = text.substr(text.starts_with('+') ? 1 : 0);
  return number;
}

Number Number::binary(double value, Format recorded_in) {
  Number number;
  number.value_ = value;
  number.recorded_in_ = recorded_in;
  return number;
}

std::string Number::text() const {
  return is_decimal() ? text_ : shortest_decimal(value_, recorded_in_);
}

}  // namespace truestep
