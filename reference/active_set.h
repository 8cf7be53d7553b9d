#pragma once

#include "truestep/reference/metric.h"

namespace truestep::reference {

/// low <= z <= high and, if `fixed_sum`, the same coordinate sum as `feasible`.
template <class S>
struct Polytope {
  Vector<S> low;
  Vector<S> high;
  bool fixed_sum = false;
  Vector<S> feasible;  ///< any point of it
};

/// Metric projection under a full H, by the primal active-set method. A singular H is replaced by
/// H + sqrt(epsilon) |H| I, which gives its limit to half the working digits.
template <class S>
Vector<S> project_by_active_set(const Polytope<S>& set, const Metric<S>& h, const Vector<S>& x);

}  // namespace truestep::reference
