#pragma once

// From the rules that a search has found, to what identify reports.

#include "truestep/oracle/compare/confirmation.h"
#include "truestep/oracle/compare/identify.h"

namespace truestep::oracle {

/// Ranks them, and gathers those that are one function. If the runs fit each lr, the rules get
/// words for that schedule, and where there are none the best becomes a group.
void add_matches(Identification& result, std::vector<Rule> matches, Confirmation& runs,
                 const IdentifyOptions& options);

/// Throws Unsupported if the hint is a typed formula.
void require_a_named_hint(const IdentifyOptions& options);

}  // namespace truestep::oracle
