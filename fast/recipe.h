#pragma once

// Which rules the kernels compute, and with which body.

#include "truestep/fast/coefficients.h"
#include "truestep/rules/rule.h"

namespace truestep::fast {

/// State that a step can do without at its settings, but must keep up for later steps if it has it.
struct IdleState {
  bool v = false;       ///< at gamma = 0
  bool buffer = false;  ///< at momentum = 0
};

/// Throws Unsupported, naming the reason, if no kernel computes the rule.
Recipe recipe_for(const Rule& rule, IdleState given = {});

/// Throws Unsupported unless the rule's profile suits a parameter of this format.
void require_profile(const Rule& rule, Format param);

/// Throws InputError if a scalar of the step is out of T's range. T is float or double.
template <class T>
Coefficients<T> checked_coefficients(const Recipe& recipe);

}  // namespace truestep::fast
