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
inline constexpr Axes kAdamW = with(kAdam, Decay::pre);
inline constexpr Axes kRawAdam = with(kAdam, EpsScale::raw);
inline constexpr Axes kVelocity = with(kHeavyBall, LrPlace::inside);
inline constexpr std::string_view kBetas = "betas=beta1,beta2";
inline constexpr std::string_view kTorchState = "exp_avg=m exp_avg_sq=v";
inline constexpr std::string_view kFusedAdam =
    "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0 bias_correction=true "
    "decoupled_weight_decay=true";
inline constexpr std::string_view kFusedAdamAliases =
    "betas=beta1,beta2 adam_w_mode=decoupled_weight_decay";
inline constexpr std::string_view kPlainAdam = "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8";
inline constexpr std::string_view kPlainAdamW =
    "lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=1e-2";

std::vector<Dialect> of_other_libraries();
std::vector<Dialect> with_quantised_state();

/// The rows that were read from a library's source, and that no test runs against it.
std::vector<Dialect> untested();

}  // namespace truestep::dialect_rows
