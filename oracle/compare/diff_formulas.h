#pragma once

#include "truestep/oracle/compare/diff.h"

namespace truestep::oracle {

/// The differences and the translation, where at least one of the two rules is typed.
void compare_formulas(RuleDiff& found);

}  // namespace truestep::oracle
