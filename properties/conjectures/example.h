#pragma once

#include "truestep/properties/conjectures/examiner.h"
#include "truestep/properties/conjectures/finding.h"

namespace truestep::properties::conjectures {

/// The instance up to the answer's step, as a report gives it.
Example example_of(const Question& question, const Instance& instance, const Answer& answer);

/// Whether a user of this rule would know the setting.
bool is_offered(const Rule& rule, Setting setting);

}  // namespace truestep::properties::conjectures
