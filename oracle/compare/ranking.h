#pragma once

#include "truestep/oracle/compare/confirmation.h"
#include "truestep/oracle/compare/identify.h"

namespace truestep::oracle {

/// The options and settings, other than lr, that are not at their defaults.
std::size_t count_arguments(const Rule& rule);

/// Rules that pass only in a contrived way go last. Among the others, the subject's own library
/// comes first, then tested dialects, and then the fewest arguments.
void sort_best_first(std::vector<Rule>& matches, const Confirmation& runs,
                     const IdentifyOptions& options);

}  // namespace truestep::oracle
