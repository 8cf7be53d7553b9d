#pragma once

#include <functional>

#include "truestep/properties/conjectures/question.h"

namespace truestep::properties::conjectures {

/// The step at which an instance fails, or 0 if it does not.
using FailingStep = std::function<std::size_t(const Instance&)>;

/// An instance that still fails, with fewer steps and elements, shorter numbers, and the rule's own
/// settings where they will do. It stops early once `has_time` says no.
Instance shrunk(Instance witness, const Question& question, const FailingStep& failing_step,
                const std::function<bool()>& has_time);

/// With its start, gradients and drawn settings rounded to so many significant digits.
Instance rounded(Instance instance, const Question& question, int digits);

}  // namespace truestep::properties::conjectures
