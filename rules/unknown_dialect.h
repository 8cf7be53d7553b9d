#pragma once

#include <string>
#include <string_view>

namespace truestep {

/// The error for a name that is no dialect's. It suggests a rule only where the name is another
/// spelling of that rule, since a correct optimizer fails the rule of a different algorithm.
std::string unknown_dialect_message(std::string_view name);

}  // namespace truestep
