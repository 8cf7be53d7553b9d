#pragma once

// A typed rule, evaluated from its syntax alone. It knows nothing of the programs that the oracle
// lowers a formula to, and makes each choice that docs/envelope.md leaves open.

#include <memory>

#include "truestep/rules/subject.h"

namespace truestep::testing {

/// It computes the rule that it is started with, or else `in_its_place`, which has the same
/// settings and state.
std::unique_ptr<Subject> make_honest_formula(std::uint64_t seed,
                                             std::optional<Rule> in_its_place = {});

}  // namespace truestep::testing
