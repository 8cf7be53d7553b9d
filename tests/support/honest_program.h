#pragma once

#include "honest_machine.h"
#include "truestep/rules/rule.h"

namespace truestep::testing {

/// One element of a parameter.
struct Weight {
  double visible = 0;
  double hidden = 0;  ///< the master copy or the Kahan residual, if the profile has one
};

/// One element's step, on a machine that chooses how to evaluate it.
class HonestProgram {
 public:
  HonestProgram(const Rule& rule, Format storage, std::int64_t t, std::uint64_t seed);

  /// The visible parameter or the whole one, as decay may read it.
  double read(const Weight& weight);
  /// g after the sign and the L2 term.
  double gradient(double x, double grad);
  /// `g` is from gradient(), and `v_plus_norm` is for a norm rule.
  void step(Weight& weight, double g, double v_plus_norm, PerSlot<double>& state);
  /// g as the accumulator sees it.
  double accumulated(double x, double g);
  /// v + the sum of the squares.
  double add_norm(double v, const std::vector<double>& gradients);

 protected:
  /// What a step's sum starts from, which is 0 if it yields only the change, and what decay reads.
  struct Origin {
    double base = 0, read = 0;
    bool yields_the_change = false;
  };
  struct Weights {
    double beta, rest;
  };

  [[nodiscard]] double scalar(double exact) const { return m_.spill(exact); }
  [[nodiscard]] double get(Setting setting) const { return scalar(rule_[setting]); }
  [[nodiscard]] bool has_wide_scalars() const;
  double stored(Format format, Rounding rounding, double value);
  [[nodiscard]] double whole(const Weight& weight) const;
  Origin origin_of(const Weight& weight);
  void store(Weight& weight, const Origin& origin, double sum);
  double shrunk(const Origin& x, const Factors& rate, Term step, Term momentum_step);
  double complement(double exact);
  Weights weights(Setting setting);
  double correction(Setting beta, std::int64_t ahead);
  Factors learning_rate();
  double average(Weights w, double s, Term z);
  double keep(PerSlot<double>& state, Slot slot, double value);
  double numerator(double g, PerSlot<double>& state, Factors& direction);
  double second_moment(double g, double v_plus_norm, PerSlot<double>& state);
  void divide(double g, double v_plus_norm, PerSlot<double>& state, Factors& direction);
  double descend(Origin x, const Factors& lr, Term step, Term momentum_step);

  const Rule& rule_;
  Axes axes_;
  Format storage_;
  std::int64_t t_;
  Machine m_;
  Dice noise_;  ///< of stochastic rounding, which differs from step to step
};

}  // namespace truestep::testing
