#pragma once

// What the tables of dialects are written with.

#include "truestep/rules/dialects.h"

namespace truestep::dialect_rows {

constexpr void put(Axes& axes, Numerator value) { axes.numerator = value; }
constexpr void put(Axes& axes, Maximum value) { axes.maximum = value; }
constexpr void put(Axes& axes, Correction value) { axes.correction = value; }
constexpr void put(Axes& axes, EpsPlace value) { axes.eps = value; }
constexpr void put(Axes& axes, EpsScale value) { axes.eps_scale = value; }
constexpr void put(Axes& axes, Power value) { axes.power = value; }
constexpr void put(Axes& axes, Momentum value) { axes.momentum = value; }
constexpr void put(Axes& axes, FirstStep value) { axes.first_step = value; }
constexpr void put(Axes& axes, LrPlace value) { axes.lr = value; }
constexpr void put(Axes& axes, Decay value) { axes.decay = value; }
constexpr void put(Axes& axes, SignOfZero value) { axes.sign_of_zero = value; }
constexpr void put(Axes& axes, DecayScale value) { axes.decay_scale = value; }
constexpr void put(Axes& axes, Start value) { axes.start = value; }
constexpr void put(Axes& axes, Floor value) { axes.floor = value; }
constexpr void put(Axes& axes, Factoring value) { axes.factoring = value; }
constexpr void put(Axes& axes, StepSize value) { axes.step_size = value; }
constexpr void put(Axes& axes, ParameterScale value) { axes.parameter_scale = value; }

template <class... Values>
constexpr Axes with(Axes axes, Values... values) {
  (put(axes, values), ...);
  return axes;
}

inline constexpr Axes kSum{.accumulator = Accumulator::sum};
inline constexpr Axes kAverage{.accumulator = Accumulator::ema};
inline constexpr Axes kMoments = with(kAverage, Numerator::ema);
inline constexpr Axes kAdam = with(kMoments, Correction::on);
inline constexpr Axes kLion = with({}, Numerator::sign, Decay::pre);
inline constexpr Axes kHeavyBall = with({}, Momentum::heavy_ball);
inline constexpr Axes kAdafactor = with({.accumulator = Accumulator::ema, .factored = true},
                                        Decay::pre, ParameterScale::before_decay);

/// The rows that were read from a library's source, and that no test runs against it.
std::vector<Dialect> untested();

}  // namespace truestep::dialect_rows
