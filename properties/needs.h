#pragma once

#include <optional>
#include <string>

#include "truestep/properties/claim.h"

namespace truestep::properties {

/// Why the claim is not about this rule, or nothing if it is.
std::optional<std::string> objection(const Needs& needs, const Rule& rule);

/// The rules to draw from: the implementation's own, or those of the claim that it can run.
/// Throws Unsupported, with the reason, if there are none.
Scope scope_for(const Needs& needs, const Implementation& implementation);

/// The case with its settings, schedules and set, but the axes and the profile of `rule`, if any.
Case recast(Case instance, const std::optional<Rule>& rule);

/// Sets each setting that claims choose to the value at which it drops out: no averaging, no eps,
/// no starting value, gamma = 1, lr = 1, and no schedule or set.
Rule neutral(Rule rule);

}  // namespace truestep::properties
