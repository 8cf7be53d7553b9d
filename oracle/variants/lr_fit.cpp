#include "truestep/oracle/variants/lr_fit.h"

#include <algorithm>
#include <cmath>

namespace truestep::oracle {
namespace {

constexpr std::size_t kElementsFitted = 256;

/// The middle and the width of what the rule allows for each parameter, by row and element.
struct Prediction {
  std::vector<double> middle, width, seen;
};

Prediction predicted(const Judge& judge, const Chunk& chunk, std::size_t rows) {
  Prediction all;
  const double u = info(judge.models()[chunk.tensor].arithmetic().param).unit_roundoff;
  const auto observer = [&](const Chunk& /*unit*/, std::size_t /*row*/, const Block& block) {
    for (std::size_t i = 0; i < chunk.size; ++i) {
      const double lo = block.allowed_x.lo[i], hi = block.allowed_x.hi[i];
      all.middle.push_back((lo + hi) / 2);
      all.width.push_back(hi - lo + 2 * u * std::abs(block.new_x[i]));
      all.seen.push_back(block.new_x[i]);
    }
  };
  judge.observe({chunk}, observer, rows);
  return all;
}

}  // namespace

std::optional<Column> factors_on_lr(const Trace& trace, std::size_t tensor, const Rule& rule,
                                    std::optional<Format> dtype, std::size_t rows) {
  const std::size_t elements =
      std::clamp((1U << 16) / rows, kFewestElementsForAnLr, kElementsFitted);
  const Chunk chunk{tensor, 0, std::min(trace.tensors[tensor].size, elements)};
  const Judge exact(trace, rule, {.threads = 1, .unrounded = true});
  const Prediction rounded = predicted(Judge(trace, rule, {dtype, 1}), chunk, rows);
  const Prediction once = predicted(exact, chunk, rows);
  const Prediction twice = predicted(exact.with_lr_times(2), chunk, rows);
  Column factors;
  for (std::size_t row = 0; row < rows; ++row) {
    double slopes = 0, along = 0, errors = 0, count = 0;
    for (std::size_t k = row * chunk.size; k < (row + 1) * chunk.size; ++k) {
      const double slope = (twice.middle[k] - once.middle[k]) / rounded.width[k];
      const double error = (once.seen[k] - once.middle[k]) / rounded.width[k];
      if (!std::isfinite(slope * error) || slope == 0) continue;
      slopes += slope * slope;
      along += slope * error;
      errors += error * error;
      ++count;
    }
    const double factor = count == 0 ? 1 : 1 + along / slopes;
    const double radius = count == 0 ? 0 : 2 / std::sqrt(slopes);
    const double left = count == 0 ? 0 : errors - along * along / slopes;
    if (factor < -radius || left > count * std::max(1.0, factor * factor)) return std::nullopt;
    factors.values.push_back(std::max(factor, 0.0));
    factors.radius.push_back(radius);
  }
  return factors;
}

bool is_regular(const Column& factors) {
  std::size_t turns = 0;
  double heading = 0;
  for (std::size_t row = 1; row < factors.values.size(); ++row) {
    const double change = factors.values[row] - factors.values[row - 1];
    if (std::abs(change) <= factors.radius[row] + factors.radius[row - 1]) continue;
    turns += change * heading < 0 ? 1 : 0;
    heading = change;
  }
  return turns <= 1 + factors.values.size() / kFewestStepsOfASchedule;
}

}  // namespace truestep::oracle
