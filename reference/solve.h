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
  bool curve = false;              ///< whether to record points along the way
  Progress progress;               ///< told of each run in turn
  bool full_matrix = false;        ///< for paper.adagrad: H is the root of the whole matrix Q
};

inline constexpr std::size_t kCurveCoordinates = 10;

/// The confirming run's numbers; NaN where the other run disagrees or a long double cannot hold
/// one.
struct CurvePoint {
  std::int64_t t = 1;     ///< x_1 is the start
  long double value = 0;  ///< f(x_t)
  /// |x_{t+1} - x_t| / |g_t|; NaN also where g_t is 0, and for the last iterate.
  long double step_size = 0;
  std::vector<long double> x;  ///< x_t, up to kCurveCoordinates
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
  /// From try_to_solve: why there is no result. Only the curve, as far as it goes, is set then.
  std::string failure;
};

/// Runs the rule at doubling precisions until two runs agree beyond the digits asked for.
/// Throws InputError if the run diverges, meets something undefined, or if no two agree.
Solution solve(const SolveRequest& request);

/// The same, but it throws only for a request that is wrong in itself, or too large.
Solution try_to_solve(const SolveRequest& request);

/// Throws InputError if the rule does not fit the request, without taking a step.
void require_solvable(const SolveRequest& request);

/// f at each (first[j], second[k]) of a problem in two dimensions, with j the faster; NaN where it
/// is undefined. These values are for a picture, and are not confirmed.
std::vector<long double> values_on_a_grid(const SolveRequest& request,
                                          const std::vector<long double>& first,
                                          const std::vector<long double>& second);

}  // namespace truestep::reference
