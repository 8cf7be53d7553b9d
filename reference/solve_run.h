#pragma once

// One of solve's runs, at one precision.

#include "truestep/reference/real.h"
#include "truestep/reference/solve.h"

namespace truestep::reference {

struct Sample {
  std::int64_t t = 1;
  std::vector<Real> numbers;  ///< f(x_t), the step size, and the first coordinates of x_t
};

struct SingleRun {
  std::vector<Real> numbers;  ///< x, then the average, then f(x); empty if the run stopped
  std::int64_t steps_taken = 0;
  std::string why_stopped;
  std::string where_stopped;  ///< to follow that; its digits may differ between precisions
  std::vector<Sample> curve;
  /// Under a full matrix, the most decades between two entries of Q's diagonal that are not 0.
  double spread = 0;
};

/// Throws InputError for a request that cannot begin, and not for a step that fails.
SingleRun run_once(const SolveRequest& request, unsigned digits);

/// GMP aborts the process when memory runs out, so a run that is too large must not begin.
void require_room(const ProblemSpec& problem, unsigned digits);

}  // namespace truestep::reference
