#pragma once

// Facts about the errors, with no cause drawn from them. At least one of the traces fails.

#include "truestep/oracle/diagnosis/judged_trace.h"

namespace truestep::oracle {

/// Which array is wrong first, and where.
std::vector<std::string> where_errors_lie(JudgedTraces traces);

/// What else is worth knowing when the cause is unknown.
std::vector<std::string> further_evidence(JudgedTraces traces);

/// "it fails only where ...", or nothing if a plain run fails too.
std::optional<std::string> only_where(JudgedTraces traces);

}  // namespace truestep::oracle
