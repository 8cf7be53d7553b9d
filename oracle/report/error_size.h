#pragma once

#include "truestep/oracle/diagnosis/judged_trace.h"
#include "truestep/oracle/report.h"

namespace truestep::oracle {

/// Nothing if no value of the sample is beyond the ends of its range. It describes a failure, and
/// no verdict depends on it.
std::optional<ErrorSize> size_of_errors(const JudgedTrace& judged);

}  // namespace truestep::oracle
