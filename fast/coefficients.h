#pragma once

// One step's scalars, as plain data that can be copied to a device.

#include <cstdint>

#include "truestep/fast/body.h"
#include "truestep/rules/rule.h"

namespace truestep::fast {

enum class Exponent : std::uint8_t { zero, quarter, half, three_quarters, general };

/// What the loops and the bodies branch on. None of it changes within a step.
struct Branches {
  Body body = Body::sgd;
  Exponent exponent = Exponent::general;
  bool adds_decay = false;  ///< to the gradient
  bool nesterov = false;
  bool boxed = false;
  bool stochastic_param = false, stochastic_state = false;
};

/// The rule and its settings at one step, before any arithmetic.
struct Recipe {
  Branches branches;
  bool maximizes = false, corrects_m = false, corrects_v = false;
  bool seeds_buffer = false;   ///< a new buffer takes its first step undampened
  bool buffer_is_new = false;  ///< as it is at step 1 in any case
  Schedule schedule = Schedule::constant, beta1_schedule = Schedule::constant;
  std::int64_t t = 1, horizon = 0;
  double lr = 0, lr_decay = 0, grad_scale = 1;
  double beta1 = 0, beta2 = 0, eps_inside = 0, eps_outside = 0, gamma = 0;
  double added_decay = 0, decoupled_decay = 0, momentum = 0, dampening = 0;
  double low = 0, high = 0;
};

/// Each is worked out in double and rounded once.
template <class T>
struct Coefficients : Branches {
  T unscale = 0;           ///< 1/grad_scale, negated when maximizing
  T decay = 0;             ///< wd, where it is added to the gradient
  T step = 0;              ///< -lr/c1
  T keep = 0;              ///< 1 - lr wd, where decay is decoupled
  T beta1 = 0, rest1 = 0;  ///< beta1 and 1 - beta1
  T beta2 = 0, rest2 = 0;
  T root_scale = 0;  ///< 1/sqrt(c2)
  T eps_inside = 0, eps_outside = 0;
  T gamma = 0;
  T momentum = 0, feed = 0;  ///< feed is 1 - dampening
  T low = 0, high = 0;       ///< the box
};

}  // namespace truestep::fast
