#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace truestep::cli {

using Json = nlohmann::ordered_json;

/// Bytes of the user's text that are not UTF-8 become U+FFFD.
inline std::string line_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace truestep::cli
