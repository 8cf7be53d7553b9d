#pragma once

// Which findings of a report the user has allowed by id.

#include "truestep/oracle/report.h"

namespace truestep::oracle {

using Ids = std::vector<std::string>;

/// Throws InputError for a word that is no id, or that would let any new crash through.
void require_ids(const Ids& allow);

/// The ids of the report's causes that are among these.
Ids allowed_causes(const Report& report, const Ids& allow);

/// Causes explain every failure or are not given, so nothing else is then wrong.
bool has_only_allowed_causes(const Report& report, const Ids& allow);

/// Sorts what is allowed into what was found and what was not.
Allowance allowance_of(const Ids& allow, const Ids& found);

}  // namespace truestep::oracle
