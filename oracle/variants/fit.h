#pragma once

// Least-squares estimates of settings. They are only guesses, which the envelope must confirm.

#include <vector>

#include "truestep/oracle/judge/judge.h"

namespace truestep::oracle {

class SettingsFit {
 public:
  /// The trace is a small one, from sample_trace().
  /// With `scales_each_step`, each step's moves are scaled to fit, as by an unknown schedule.
  explicit SettingsFit(Trace sample, bool scales_each_step = false);

  /// Moves the `free` settings to where the rule fits best, and returns the mean squared residual,
  /// in units of what rounding can explain. A free setting that the trace gives for each step is a
  /// factor on those values.
  double refine(Rule& rule, const std::vector<Setting>& free) const;

  /// The same from settings that are nearly right already.
  double polish(Rule& rule, const std::vector<Setting>& free) const;

  /// A quick and rough refine(), on the first steps, to tell likely rules from the rest.
  double sketch(Rule& rule, const std::vector<Setting>& free) const;

  [[nodiscard]] double cost(const Rule& rule) const;

  /// Whether the sample is inside the rule's envelope.
  [[nodiscard]] bool admits(const Rule& rule) const;

 private:
  static constexpr std::size_t kSketchedSteps = 8;  ///< RAdam changes its branch at the sixth

  using Residuals = std::vector<double>;
  [[nodiscard]] Residuals residuals(const Rule& rule, const std::vector<Setting>& free) const;
  double scan(Rule& rule, const std::vector<Setting>& free) const;
  double descend(Rule& rule, const std::vector<Setting>& free, int rounds) const;

  Trace trace_;
  Chunks chunks_;
  bool scales_each_step_;
  std::size_t rows_ = Judge::kAllRows;
  std::vector<std::vector<double>> longest_move_;  ///< by tensor and element
};

bool is_decay_rate(Kind kind);

/// The decimal of that many significant digits nearest the value; for a decay rate, nearest its
/// distance from 1.
Number shortened(Kind kind, double value, int digits);

}  // namespace truestep::oracle
