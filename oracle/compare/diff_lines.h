#pragma once

// How two formulas differ in the lines that give values of the same name.

#include "truestep/oracle/compare/diff.h"

namespace truestep::oracle {

/// Empty unless the second's lines, in the places of the first's, give the second's exact steps.
/// Rules that orthogonalise are compared on matrices.
std::vector<Difference> differing_lines(const Rule& first, const Rule& second,
                                        const std::vector<std::int64_t>& thresholds);

}  // namespace truestep::oracle
