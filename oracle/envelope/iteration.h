#pragma once

// The envelope of a Newton-Schulz iteration of a whole tensor. docs/envelope.md derives it.

#include "truestep/oracle/envelope/step_model.h"

namespace truestep::oracle {

/// `terms` has each element of the matrix: before its division, if the iteration has a divisor.
Reduced enclose_iteration(const StepModel& model, const StepIteration& iteration,
                          std::span<const TermSum> terms);

}  // namespace truestep::oracle
