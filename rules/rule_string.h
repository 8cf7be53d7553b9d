#pragma once

#include <string>
#include <string_view>

#include "truestep/rules/rule.h"

namespace truestep {

/// Reads a rule such as "torch.adamw lr=1e-3 weight_decay=0.1". Throws InputError, with the
/// nearest valid spelling, for an unknown name, key or value.
Rule parse_rule(std::string_view text);

/// The complete rule string, defaults included. parse_rule reads it back as the same rule.
std::string to_string(const Rule& rule);

std::string to_string(const Constraint& set);

}  // namespace truestep
