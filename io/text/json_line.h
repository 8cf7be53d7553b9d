#pragma once

#include <cmath>
#include <string>

namespace truestep::io {

/// An nlohmann-json value on one line of ASCII, which is safe on a terminal. Bytes of the user's
/// text that are not UTF-8 become U+FFFD.
template <class Json>
std::string on_one_line(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

/// JSON has no numbers that are not finite, so those are strings.
template <class Json>
Json json_number(double value) {
  if (std::isfinite(value)) return value;
  return std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
}

}  // namespace truestep::io
