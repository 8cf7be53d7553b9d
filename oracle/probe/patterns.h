#pragma once

// Gradients with so many zeros that a Newton-Schulz iteration falls apart into tiny ones.

#include "truestep/oracle/probe/inputs.h"

namespace truestep::oracle {

/// Whether the rule, at its settings, runs an iteration on a tensor of this shape.
bool iterates_on(const Rule& rule, const io::Shape& shape);

/// Leaves only this pattern in the gradients of tensor j.
void thin_out(Script& script, std::size_t j, Pattern pattern, Draws& draws);

}  // namespace truestep::oracle
