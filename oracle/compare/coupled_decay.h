#pragma once

// Decay through the gradient is PyTorch's weight_decay, and in Optax and Keras it stands before the
// optimizer. These rewrite one spelling as the other, or change nothing if the steps would differ.

#include "truestep/oracle/compare/inner_rule.h"

namespace truestep::oracle {

/// weight_decay becomes the word coupled_decay.
RuleAndSurroundings with_decay_outside(RuleAndSurroundings rule);

/// The word coupled_decay becomes weight_decay.
RuleAndSurroundings with_decay_inside(RuleAndSurroundings rule);

}  // namespace truestep::oracle
