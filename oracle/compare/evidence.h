#pragma once

#include <string>
#include <vector>

#include "truestep/oracle/compare/confirmation.h"

namespace truestep::oracle {

/// Why the trace is too little to single out the first of these rules, which it passes as. Empty if
/// it is enough.
std::string why_undecided(const std::vector<Rule>& best_first, Confirmation& trace);

}  // namespace truestep::oracle
