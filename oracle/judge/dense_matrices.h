#pragma once

// What can be judged of a dense matrix's Newton-Schulz iteration, beyond each entry's own range.

#include "truestep/oracle/envelope/block.h"

namespace truestep::oracle {

/// Target::judge, and then the tests that hold for the entries together.
Counts judge_with_dense_matrices(const StepModel& step, const Block& block, const Target& target);

}  // namespace truestep::oracle
