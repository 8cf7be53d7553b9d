#pragma once

// Where the errors lie.

#include "truestep/oracle/diagnosis/exhibit.h"

namespace truestep::oracle {

/// A cause in words, if the errors fill one part of each tensor and the rest is inside the
/// envelope: the tail, the vector body, or all past the first dimension or a power of two.
std::optional<std::string> index_pattern(Exhibits exhibits);

/// Whether the parameter stayed where it was, wherever it is wrong.
bool only_stands_still(Exhibits exhibits);

/// The evidence of one failing exhibit, with no cause drawn from it.
std::string where_errors_lie(const Exhibit& failing);

}  // namespace truestep::oracle
