#pragma once

#include "truestep/properties/run.h"

namespace truestep::properties {

/// A case's run on one outcome of its noise, in multiprecision.
class Path : public Run<Real> {
 public:
  /// The digits of `outcome`, from the lowest, say how the noise falls each time that it is drawn.
  Path(const Case& instance, const Implementation& implementation,
       const std::optional<Rule>& substitute, std::uint64_t outcome);

  /// Takes the next step, or returns false if there is none.
  bool advance();

  [[nodiscard]] const Vec& start() const { return start_; }
  /// g_t, and n_t = grad F(x_t).
  [[nodiscard]] const Vec& g() const { return g_; }
  [[nodiscard]] const Vec& n() const { return n_; }
  [[nodiscard]] const Vec& next_n() const { return next_n_; }
  /// Q_i, the sum of g_i^2 so far.
  [[nodiscard]] const Vec& q() const { return q_; }
  /// The probability of the outcome so far.
  [[nodiscard]] const Real& probability() const { return probability_; }

  /// The most that rounding can add to <g_t, x_t>, against the exact run on the same gradients.
  [[nodiscard]] Real regret_slack() const;
  /// The most that it can add to an L-smooth F in this step: F(x_{t+1}) - F(y_{t+1}).
  [[nodiscard]] Real value_slack(double l) const;

 private:
  const Case& instance_;
  std::uint64_t outcome_;
  Vec start_, g_, n_, next_n_, q_;
  Real probability_ = 1;
};

/// Reg, the largest sum of <g_t, x_t - u> over u in the set, and the slack that goes with it.
class Regret {
 public:
  explicit Regret(const Case& instance)
      : instance_(instance), total_(Vec::Zero(std::ssize(instance.start))) {}

  void add(const Path& path);
  [[nodiscard]] Real value() const;
  [[nodiscard]] const Real& slack() const { return slack_; }

 private:
  const Case& instance_;
  Vec total_;
  Real loss_ = 0;
  Real slack_ = 0;
};

}  // namespace truestep::properties
