#pragma once

#include <cstdint>

#include "truestep/rules/rule.h"

namespace truestep::fast {

enum class Body : std::uint8_t {
  sgd,
  adagrad,
  adagrad_scalar,
  rmsprop,
  adam,  ///< also AdamW
  amsgrad,
  adamix,
  adamix_max,
};

enum class Exponent : std::uint8_t { zero, half, one, general };

/// One step's scalars, worked out in double and rounded once. An option that is off is a
/// coefficient that changes nothing.
template <class T>
struct Coefficients {
  T step;          ///< -lr/c1, with the other sign when maximizing a rule without m
  T keep;          ///< 1 - lr wd
  T beta1, rest1;  ///< beta1 and 1 - beta1, the latter negated when maximizing
  T beta2, rest2;  ///< beta2 and 1 - beta2
  T root_scale;    ///< 1/sqrt(c2)
  T eps_inside, eps_outside;
  T gamma;
  T low, high;  ///< the box
  Exponent exponent;
};

template <class T>
struct StepPlan {
  Body body;
  Coefficients<T> k;
};

/// Throws Unsupported, naming the reason, if no kernel computes the rule in `format`.
Body body_for(const Rule& rule, Format format);

/// Step number t (the first is 1) of the rule, with these settings. T is float or double.
template <class T>
StepPlan<T> plan_step(const Rule& rule, const Settings& settings, std::int64_t t);

template <class T>
inline constexpr Format kFormatOf = sizeof(T) == sizeof(double) ? Format::float64 : Format::float32;

constexpr bool has_m(Body body) { return body >= Body::adam; }
/// A v for each element; AdaGrad-Scalar has one for the tensor.
constexpr bool has_v(Body body) { return body != Body::sgd && body != Body::adagrad_scalar; }
constexpr bool has_vmax(Body body) { return body == Body::amsgrad || body == Body::adamix_max; }

}  // namespace truestep::fast
