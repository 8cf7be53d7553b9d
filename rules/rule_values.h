#pragma once

// The values that can stand after `key=` in a rule string. Each parser throws InputError.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "truestep/rules/rule.h"

namespace truestep::rule_values {

/// The index of `text` among `words`, in any letter case.
std::size_t choice(std::string_view text, std::span<const std::string_view> words);
bool boolean(std::string_view text);
std::int64_t positive_integer(std::string_view text);
std::size_t axis_value(std::string_view text, const Axis& axis);
Constraint constraint(std::string_view text);

/// Where `key` is an alias's target such as -a, 1-a, a/2 or off|option, makes it the plain name and
/// converts `value` to match.
void resolve_alias(std::string& key, std::string& value);

/// The items of "a,b", "(a, b)" or "[a, b]".
std::vector<std::string> list(std::string_view text);

}  // namespace truestep::rule_values
