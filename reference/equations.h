#pragma once

#include <string>
#include <vector>

#include "truestep/rules/rule.h"

namespace truestep::reference {

/// One step of the rule, a line per assignment. It is traced from the template that the reference
/// and the oracle run, so it cannot differ from them.
std::vector<std::string> equations(const Rule& rule);

}  // namespace truestep::reference
