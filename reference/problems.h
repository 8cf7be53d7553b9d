#pragma once

#include <memory>

#include "truestep/reference/problem_spec.h"
#include "truestep/reference/vectors.h"
#include "truestep/rules/error.h"

namespace truestep::reference {

/// f or its gradient has no value at the point that was asked for.
class UndefinedObjective : public InputError {
 public:
  using InputError::InputError;
};

template <class S>
class Problem {
 public:
  virtual ~Problem() = default;

  [[nodiscard]] virtual S value(const Vector<S>& x) const = 0;
  /// The gradient, or the next unbiased estimate of it.
  virtual Vector<S> gradient(const Vector<S>& x) = 0;
};

// S is Real or double. Both throw InputError for a spec that contradicts itself.
template <class S>
std::unique_ptr<Problem<S>> make_problem(const ProblemSpec& spec);
template <class S>
Vector<S> starting_point(const ProblemSpec& spec);

}  // namespace truestep::reference
