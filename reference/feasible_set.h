#pragma once

#include <memory>

#include "truestep/reference/metric.h"
#include "truestep/rules/rule.h"

namespace truestep::reference {

/// A closed convex set X. S is Real or double.
template <class S>
class FeasibleSet {
 public:
  virtual ~FeasibleSet() = default;

  /// Metric projection: the z in X that minimises <z - x, H (z - x)>.
  /// For a singular H it is the limit under H + eps I as eps -> 0.
  [[nodiscard]] virtual Vector<S> project_in(const Metric<S>& h, const Vector<S>& x) const = 0;

  /// Orthogonal projection: the z in X that minimises |z - x|^2.
  [[nodiscard]] Vector<S> project(const Vector<S>& x) const {
    return project_in(Metric<S>::scalar(x.size(), S(1)), x);
  }
};

template <class S>
using Set = std::shared_ptr<const FeasibleSet<S>>;

/// All of R^d.
template <class S>
Set<S> everything();

/// low <= z <= high in each coordinate.
template <class S>
Set<S> box(Vector<S> low, Vector<S> high);

/// |z| <= radius.
template <class S>
Set<S> ball(S radius);

/// <normal, z> <= offset.
template <class S>
Set<S> half_space(Vector<S> normal, S offset);

/// z >= 0 with coordinates that sum to 1.
template <class S>
Set<S> simplex();

/// The set that a rule string names, in d dimensions.
template <class S>
Set<S> make_set(const Constraint& constraint, Index d);

}  // namespace truestep::reference
