#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "truestep/io/text/json_line.h"

namespace truestep::cli {

using Json = nlohmann::ordered_json;

inline std::string line_of(const Json& json) { return io::on_one_line(json) + "\n"; }

}  // namespace truestep::cli
