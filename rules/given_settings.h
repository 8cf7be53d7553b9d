#pragma once

#include <set>
#include <string>
#include <string_view>

namespace truestep {

/// The canonical names of the settings to which a rule string gives a value, even the default one.
/// Throws as parse_rule does.
std::set<std::string> settings_given_in(std::string_view rule);

}  // namespace truestep
