#pragma once

#include "truestep/oracle/compare/diff.h"
#include "truestep/oracle/compare/inner_rule.h"

namespace truestep::oracle {

/// `found` compares two named rules by themselves. This adds how the words around them differ, and
/// puts the first's around the translation.
void compare_surroundings(RuleDiff& found, const RuleAndSurroundings& first,
                          const RuleAndSurroundings& second);

}  // namespace truestep::oracle
