#pragma once

#include <optional>
#include <string>
#include <vector>

#include "truestep/reference/problem_spec.h"
#include "truestep/rules/progress.h"
#include "truestep/rules/rule.h"

namespace truestep::reference {

struct SolveRequest {
  Rule rule;  ///< a fixed-horizon schedule without a horizon takes `steps`
  ProblemSpec problem;
  std::int64_t steps = 100;
  unsigned digits = 50;
  std::vector<Number> step_sizes;  ///< lr at each step, unless empty
  bool curve = false;              ///< whether to record f along the way
  Progress progress;               ///< told of each run in turn
};

struct CurvePoint {
  std::int64_t t = 1;  ///< x_1 is the start
  /// f(x_t) in the confirming run; NaN if the other run disagrees or a long double cannot hold it.
  long double value = 0;
};

/// Decimal strings, each rounded to the significant digits that were asked for.
struct Solution {
  std::vector<std::string> x;        ///< after the last step
  std::string value;                 ///< f(x)
  std::vector<std::string> average;  ///< (x_1 + ... + x_T)/T
  /// The two precisions, in digits, whose runs agreed.
  unsigned working_digits = 0;
  unsigned confirming_digits = 0;
  /// Set if a number is printed as 0: it is zero, or below ten to this power.
  std::optional<std::int64_t> zero_exponent;
  /// If asked for: every iterate, or 1,001 at most at even intervals, with the first and the last.
  std::vector<CurvePoint> curve;
};

/// Runs the rule at doubling precisions until two runs agree beyond the digits asked for.
/// Throws InputError if the run diverges or if no two agree.
Solution solve(const SolveRequest& request);

}  // namespace truestep::reference
