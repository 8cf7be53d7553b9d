#pragma once

// An instance as the search sees it: a few numbers that describe a run of any length.

#include <random>

#include "truestep/properties/conjectures/question.h"

namespace truestep::properties::conjectures {

/// Gradients that change by one factor at each step, which is what makes most bounds tight.
struct Stretch {
  std::vector<double> peak;  ///< the last gradient if they grow, and else the first
  std::size_t steps = 1;
  double growth = 0;  ///< the logarithm of the factor
  bool alternates = false;
};

struct Plan {
  Instance instance;  ///< without its gradients
  std::vector<Stretch> stretches;
  std::size_t repeats = 1;  ///< of the whole list
};

/// With at most so many steps.
Instance instance_of(const Plan& plan, std::size_t most_steps);
Plan plan_of(const Instance& instance);

/// The short case of this number, from RapidCheck.
Instance drawn_instance(const Question& question, std::uint64_t seed, std::int64_t index);

/// Makes one or more random changes.
void mutate(Plan& plan, const Question& question, std::mt19937_64& random);

}  // namespace truestep::properties::conjectures
