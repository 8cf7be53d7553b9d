#pragma once

// One file in this folder for each group of claims, and what those files have in common.

#include <fmt/format.h>

#include <numbers>

#include "truestep/properties/bounds.h"
#include "truestep/properties/calculus.h"
#include "truestep/properties/draw.h"
#include "truestep/properties/experiments/experiments.h"
#include "truestep/properties/trial.h"
#include "truestep/rules/rule_string.h"

namespace truestep::properties {

std::vector<Claim> descent_claims();
std::vector<Claim> subgradient_claims();
std::vector<Claim> sgd_claims();
std::vector<Claim> projection_claims();
std::vector<Claim> template_claims();
std::vector<Claim> adagrad_claims();
std::vector<Claim> adagrad_smooth_claims();
std::vector<Claim> adam_claims();
std::vector<Claim> amsgrad_claims();
std::vector<Claim> amsgrad_schedule_claims();
std::vector<Claim> reddi_claims();
std::vector<Claim> adamix_failure_claims();
std::vector<Claim> adamix_rate_claims();
std::vector<Claim> adamix_identity_claims();
std::vector<Claim> experiment_claims();

using draw::Domain;

inline const std::vector<Shape> kSmooth{Shape::quadratic, Shape::huber, Shape::wave};
inline const std::vector<Shape> kSmoothConvex{Shape::quadratic, Shape::huber};
inline const std::vector<Shape> kSmoothLipschitz{Shape::huber, Shape::wave};
inline const std::vector<Shape> kConvexLipschitz{Shape::hinge, Shape::huber};

inline const char* const kRunsNoOptimizer = "it is a fact of mathematics, and runs no optimizer";

/// Functions of one variable.
inline Objective half_square(double minimiser = 0) { return {{Ridge{}}, {minimiser}}; }
inline Objective huber(double r) { return {{Ridge{Shape::huber, r}}}; }
inline Objective absolute_value() { return {{Ridge{Shape::hinge}}}; }

/// The rule from x_1 in one dimension, on an objective or on a repeated list of gradients.
inline Case descent_on(const Objective& f, const std::string& rule, double start,
                       std::int64_t steps, const Noise& noise = {}) {
  return {parse_rule(rule), {start}, steps, f, noise};
}
inline Case online_case(const Row& gradients, const std::string& rule, double start,
                        std::int64_t steps) {
  Case instance{parse_rule(rule), {start}, steps};
  for (const double g : gradients) instance.gradients.push_back({g});
  return instance;
}

/// The rule on |x|^2/2 in the plane, from its minimum, with noise of three outcomes.
inline Case shaken_bowl(const std::string& rule, std::int64_t steps) {
  const Objective f{{Ridge{.direction = {1, 0}}, Ridge{.direction = {0, 1}}}, {0, 0}};
  return {parse_rule(rule), {0, 0}, steps, f, {3, 1, {1, 0}, {{1, 2}}}};
}

/// The rule takes four short steps down the long side of a box.
inline Fault least_width_for_all(const std::string& rule) {
  return {"the least width for every coordinate",
          {.rule = parse_rule(rule + " lr=0.0625"),
           .start = {0.0625, 1},
           .steps = 4,
           .objective = {{Ridge{Shape::huber, 1, 1, {1, 1}}}, {0, 0}},
           .box = {{0, 0}, {0.0625, 1}}},
          {.least_width = true}};
}

/// For a case whose bound the noise term carries.
inline Fault noise_dropped(const Case& instance, const std::string& form = "") {
  return {"the noise term dropped" + form, instance, {.noiseless = true}};
}

/// Checks x_t - x_{t+1} against what a formula gives for it.
inline void expect_move(Trial& trial, std::string_view name, const Path& path, const Vec& move,
                        const Vec& slack) {
  for (Index i = 0; i < move.size(); ++i) {
    trial.identity({name, path.t(), i}, path.x()[i] - path.next()[i], move[i], slack[i]);
  }
}

}  // namespace truestep::properties
