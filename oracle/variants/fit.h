#pragma once

// Least-squares estimates of settings. They are only guesses, which the envelope must confirm.

#include <vector>

#include "truestep/oracle/judge/judge.h"

namespace truestep::oracle {

class SettingsFit {
 public:
  /// The trace is a small one, from sample_trace().
  explicit SettingsFit(Trace sample);

  /// Moves the `free` settings to where the rule fits best, and returns the mean squared residual,
  /// in units of what rounding can explain. A free setting that the trace gives for each step is a
  /// factor on those values.
  double refine(Rule& rule, const std::vector<Setting>& free) const;

  /// The same from settings that are nearly right already.
  double polish(Rule& rule, const std::vector<Setting>& free) const;

  /// Whether the sample is inside the rule's envelope.
  [[nodiscard]] bool admits(const Rule& rule) const;

 private:
  using Residuals = std::vector<double>;
  [[nodiscard]] Residuals residuals(const Rule& rule, const std::vector<Setting>& free) const;
  double scan(Rule& rule, const std::vector<Setting>& free) const;
  double descend(Rule& rule, const std::vector<Setting>& free, int rounds) const;

  Trace trace_;
  Chunks chunks_;
  std::vector<std::vector<double>> longest_move_;  ///< by tensor and element
};

/// The decimal of that many significant digits nearest the value; for a decay rate, nearest its
/// distance from 1.
Number shortened(Setting setting, double value, int digits);

}  // namespace truestep::oracle
