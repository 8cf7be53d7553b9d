#pragma once

// Where the errors lie.

#include "truestep/oracle/diagnosis/judged_trace.h"

namespace truestep::oracle {

/// A cause in words, if the errors fill one part of each tensor and the rest is inside the
/// envelope: the tail, the vector body, or all past the first dimension or a power of two.
std::optional<std::string> index_pattern(JudgedTraces traces);

/// Whether the parameter stayed where it was, wherever it is wrong.
bool only_stands_still(JudgedTraces traces);

/// The evidence of one failing trace, with no cause drawn from it.
std::string where_errors_lie(const JudgedTrace& failing);

}  // namespace truestep::oracle
