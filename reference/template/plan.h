#pragma once

#include <cstdint>

#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule.h"

namespace truestep::reference {

/// Which lines of the template one step runs.
struct Plan {
  Axes axes;
  std::int64_t t = 1;
  bool seeds_buffer = false;  ///< the buffer takes this step undampened
  bool has_eps_root = false;
  bool has_lr_decay = false;
  bool has_dampening = false;
  bool has_post_decay = false;
  bool boxed = false;

  [[nodiscard]] bool adds_inside() const { return has_eps_root || axes.eps == EpsPlace::inside; }
};

/// `axes` are the run's: they keep momentum if any step has it. `buffer_is_new` holds until the
/// first step with momentum has been taken.
inline Plan plan_step(const Rule& rule, Axes axes, const Settings& settings, std::int64_t t,
                      bool buffer_is_new) {
  if (axes.factored) throw Unsupported(rule.dialect + " is not an element-wise rule");
  const auto is_zero = [&](Setting setting) { return settings[setting].value() == 0; };
  if (is_zero(Setting::weight_decay)) axes.decay = Decay::none;
  if (is_zero(Setting::eps)) axes.eps = EpsPlace::none;
  if (is_zero(Setting::momentum) && axes.momentum != Momentum::none &&
      find_dialect(rule.dialect).skips_zero_momentum()) {
    axes.momentum = Momentum::none;
  }
  // For plain SGD, x - lr (g + wd x) is (1 - lr wd) x - lr g, and libraries write it both ways.
  if (axes.decay == Decay::l2 && axes.numerator == Numerator::gradient &&
      axes.accumulator == Accumulator::none && axes.momentum == Momentum::none) {
    axes.decay = Decay::pre;
    axes.decay_scale = DecayScale::lr;
  }
  if (axes.decay == Decay::l2_squares && axes.accumulator == Accumulator::none) {
    axes.decay = Decay::none;
  }
  const bool dampened = !is_zero(Setting::dampening);
  return {.axes = axes,
          .t = t,
          .seeds_buffer = buffer_is_new && dampened && axes.first_step == FirstStep::seed,
          .has_eps_root = !is_zero(Setting::eps_root),
          .has_lr_decay = !is_zero(Setting::lr_decay),
          .has_dampening = dampened,
          .has_post_decay = !is_zero(Setting::post_decay),
          .boxed = rule.set.kind == SetKind::box};
}

}  // namespace truestep::reference
