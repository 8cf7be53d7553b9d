#pragma once

#include "truestep/properties/conjectures/question.h"

namespace truestep::properties::conjectures {

/// The part of a move that the gradients cause, as a factor times a direction.
struct StepSize {
  Id factor = kNone, direction = kNone;
};

/// The direction is g, or a sum or average of gradients whose weights do not depend on the data;
/// its own bias correction is left out of the factor. Branches are taken as the rule's settings
/// decide. Adds the factor to the graph. Throws Unsupported, with the reason, if the move has no
/// such form.
StepSize step_size_of(Question& question);

/// The value in the formula's own names.
std::string text_of(const Question& question, Id id);

}  // namespace truestep::properties::conjectures
