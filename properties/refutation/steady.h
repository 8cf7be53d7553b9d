#pragma once

// Where a rule goes in the long run, in doubles. This only guides a search, and shows nothing.

#include <optional>

#include "truestep/properties/refutation/double_run.h"
#include "truestep/properties/refutation/period.h"

namespace truestep::properties {

/// Just on the wrong side of 0, where weight decay has no pull to speak of.
inline constexpr double kJustAboveZero = 0x1p-10;

/// A rule's moves from one x, so late in a run that warm-ups and bias corrections are over.
class SteadyMoves {
 public:
  SteadyMoves(const Circuit& circuit, double x);

  double operator()(double g);
  [[nodiscard]] const std::vector<double>& state() const { return state_; }

 private:
  DoubleMachine machine_;
  std::vector<double> state_;
  double x_;
  bool has_begun_ = false;
};

/// The most steps that the state is given to settle, from the rule's slowest average.
std::int64_t patience_for(const Circuit& circuit);

/// One period, once the state repeats. The gradients' sum is positive, so up is the wrong way.
struct SteadyPeriod {
  double drift = 0;        ///< the sum of the moves
  double travel = 0;       ///< of their sizes
  double dip = 0;          ///< the furthest that x is below its start
  std::int64_t after = 0;  ///< steps

  [[nodiscard]] bool goes_up() const { return drift > 0x1p-30 * travel; }
};

/// Nothing if the state does not come to repeat, or is not a number.
std::optional<SteadyPeriod> steady_period(const Circuit& circuit, const Period& period,
                                          double x = kJustAboveZero);

}  // namespace truestep::properties
