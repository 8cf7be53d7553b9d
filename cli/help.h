#pragma once

#include <string>
#include <string_view>

namespace truestep::cli {

/// What follows the options in a command's --help: what it does, examples, and its exit codes.
/// The empty name is truestep itself. Throws std::out_of_range for a command that has none.
std::string help_footer(std::string_view command);

}  // namespace truestep::cli
