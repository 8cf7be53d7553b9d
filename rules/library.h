#pragma once

// The named rules that are formulas. A file in rules/library holds each library's version of one
// optimizer: a line that begins with [torch optax.lamb] belongs to those alone.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "truestep/rules/formula/formula.h"

namespace truestep {

/// By library, and then by optimizer.
std::vector<std::string> library_names();

/// Null if the library has no rule of that name.
std::shared_ptr<const formula::Formula> library_formula(std::string_view name);

/// The well-known classes that have no rule, by the names that they would have, with the reasons.
const std::map<std::string, std::string, std::less<>>& not_modelled();
std::optional<std::string> why_not_modelled(std::string_view name);

}  // namespace truestep
