#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "truestep/rules/dataset.h"
#include "truestep/rules/gradient_list.h"
#include "truestep/rules/number.h"

namespace truestep::formula {
class Objective;
}

namespace truestep::reference {

enum class ProblemKind : std::uint8_t {
  quartic,        ///< sum of x_i^4, from 10; one dimension by default
  quadratic,      ///< sum of i x_i^2 / 2, from 1; two dimensions by default
  least_squares,  ///< |Ax - b|^2 with b = A x*, from 0; ten dimensions by default
  logistic,       ///< the mean of log(1 + exp(-b_i a_i . x)), from 0; needs data
  objective,      ///< a typed function, from 1; by default in as many dimensions as it names
  gradients,      ///< given gradients in turn, from 0; f is their mean times x
};

/// A problem, described without its arithmetic, so that it is the same at every precision.
/// A zero or an empty list asks for the default.
struct ProblemSpec {
  ProblemKind kind = ProblemKind::quartic;
  std::int64_t dimension = 0;
  std::vector<Number> start;  ///< one number for all coordinates, or one for each
  std::int64_t rows = 0;      ///< of A; twice the dimension by default
  std::int64_t batch = 0;  ///< rows drawn with replacement per step; by default the exact gradient
  std::uint64_t seed = 0;
  std::shared_ptr<const Dataset> data;  ///< A and b, for least squares or logistic
  std::shared_ptr<const formula::Objective> objective;
  std::shared_ptr<const GradientList> gradients;
  Number noise;  ///< the standard deviation of what is added to each entry of each gradient
};

}  // namespace truestep::reference
