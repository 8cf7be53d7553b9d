#pragma once

// The parts of a case, drawn at random. Each function is for use inside a RapidCheck property or
// rc::gen::exec, and shrinks towards the first of its choices. All numbers are short dyadic
// fractions, so that a witness is exact and easy to read.

#include <cstdint>
#include <vector>

#include "truestep/properties/claim.h"

namespace truestep::properties::draw {

/// From `low` to `high`, both included.
int integer(int low, int high);

template <class T>
T one_of(const std::vector<T>& choices) {
  return choices[integer(0, static_cast<int>(choices.size()) - 1)];
}

/// 2^k for |k| <= most.
double power_of_two(int most);
/// A multiple of 1/4 from -2 to 2 in each of d coordinates.
Row point(std::size_t d);
/// A list of gradients, with zeros, repeats and impulses.
std::vector<Row> gradients(std::size_t d);

/// A box, a ball or the simplex; only a box if the scope says so.
Constraint bounded_set(const Scope& scope, std::size_t d);
/// A point of the set, which is not a half-space.
Row point_in(const Constraint& set, std::size_t d);

/// One to three ridges of these shapes, around the minimiser.
Objective objective(const std::vector<Shape>& shapes, Row minimiser);
/// Two-point noise, or at times none.
Noise noise(std::size_t d);

/// beta1, beta2, eps and gamma. beta2 is above 0, so that H is not 0 unless m is.
void moments(Rule& rule);
/// The same, with beta1^2 < beta2.
void balanced_moments(Rule& rule);
/// A step size of at most `most`.
void step_size(Rule& rule, double most);
/// A schedule or a list under which the case's step size never rises.
void falling_steps(Case& instance);
/// The same, or any list of step sizes up to the case's own.
void any_steps(Case& instance);

enum class Domain : std::uint8_t { everything, bounded, either };

/// One of the scope's rules, with a step size, on a set and a list of gradients.
Case online_case(const Scope& scope, Domain domain);
/// The same on an objective whose minimiser is in the set.
Case objective_case(const Scope& scope, Domain domain, const std::vector<Shape>& shapes);
/// The same with noise, over few enough steps to enumerate.
Case noisy_case(const Scope& scope, Domain domain, const std::vector<Shape>& shapes);

inline void set(Rule& rule, Setting setting, double value) {
  rule.settings[setting] = Number::binary(value);
}

}  // namespace truestep::properties::draw
