#pragma once

// Adafactor's template with its exact meaning.

#include <memory>
#include <vector>

#include "truestep/reference/method.h"
#include "truestep/rules/subject.h"

namespace truestep::reference {

/// On one vector, which nothing factors. A floor of 0 is float64's epsilon. S is Real or double.
template <class S>
std::unique_ptr<Method<S>> factored_method(const Rule& rule, const Vector<S>& x1,
                                           const std::vector<Number>& step_sizes);

/// Takes each step at this many digits, and then rounds the parameter and the state.
std::unique_ptr<Subject> make_factored_subject(unsigned digits);

}  // namespace truestep::reference
