#pragma once

// The values and constants of objectives, noise and sets.

#include "truestep/properties/scalars.h"

namespace truestep::properties {

Real value(const Objective& f, const Vec& x);
/// A subgradient where F is not smooth: a hinge gives 0 at its kink, and a tie between
/// coordinates goes to the first.
Vec gradient(const Objective& f, const Vec& x);

/// L, by Gershgorin's theorem; exact in one dimension. Infinite with a hinge.
double smoothness(const Objective& f);
/// A bound on each coordinate of the gradient, anywhere. Infinite with a quadratic.
Vec gradient_bounds(const Objective& f);

/// sigma^2 = E |xi|^2.
Real variance(const Noise& noise);

/// D, in d dimensions.
Real diameter(const Constraint& set, Index d);
/// The set's width along a coordinate, which is the same for each.
Real width(const Constraint& set);
/// The least <g, u> over u in the set.
Real least_product(const Constraint& set, const Vec& g);

}  // namespace truestep::properties
