#pragma once

#include <optional>
#include <string>
#include <vector>

#include "truestep/reference/problem_spec.h"
#include "truestep/rules/rule.h"

namespace truestep::reference {

struct SolveRequest {
  Rule rule;  ///< a fixed-horizon schedule without a horizon takes `steps`
  ProblemSpec problem;
  std::int64_t steps = 100;
  unsigned digits = 50;
  std::vector<Number> step_sizes;  ///< lr at each step, unless empty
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
};

/// Runs the rule at doubling precisions until two runs agree beyond the digits asked for.
/// Throws InputError if the run diverges or if no two agree.
Solution solve(const SolveRequest& request);

}  // namespace truestep::reference
