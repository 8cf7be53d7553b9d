#pragma once

// Which findings of a report the user has allowed by id.

#include "truestep/oracle/report.h"

namespace truestep::oracle {

using Ids = std::vector<std::string>;

/// Throws InputError for a word that is no id, or that is too broad.
void require_ids(const Ids& allow);

/// Whether a cause's id would also cover any new fault of its kind, wherever that is.
bool is_too_broad_to_allow(const std::string& id);

/// Whether the case is among these, by its id or as family/*.
bool is_allowed(const ProbeCase& one, const Ids& allow);

Ids failing_cases(const Report& report);

/// Whether a probe fails where nothing but the formula is tried.
bool fails_a_plain_case(const Report& report);

/// Ids that would cover every finding of a probe that fails, or none.
Ids ids_to_allow(const Report& report);

/// The ids of the report's causes that are among these.
Ids allowed_causes(const Report& report, const Ids& allow);

/// Causes explain every failure or are not given, so nothing else is then wrong.
bool has_only_allowed_causes(const Report& report, const Ids& allow);

/// Sorts what is allowed into what was found and what was not.
Allowance allowance_of(const Ids& allow, const Ids& found);

}  // namespace truestep::oracle
