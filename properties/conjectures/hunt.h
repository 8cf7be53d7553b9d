#pragma once

#include "truestep/properties/conjectures/finding.h"
#include "truestep/properties/conjectures/question.h"

namespace truestep::properties::conjectures {

/// Judges so many drawn cases, and climbs from each towards a violation. The seed fixes all of it,
/// and more cases only go on from where fewer stop. `on_case` is called before each.
Evidence hunt(const Question& question, std::uint64_t seed, std::int64_t cases,
              const std::function<void()>& on_case);

}  // namespace truestep::properties::conjectures
