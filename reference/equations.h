#pragma once

#include <string>
#include <vector>

#include "truestep/rules/rule.h"

namespace truestep::reference {

/// One step of the rule, a line per assignment: the formula that the reference and the oracle run.
std::vector<std::string> equations(const Rule& rule);

}  // namespace truestep::reference
