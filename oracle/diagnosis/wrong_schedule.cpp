// The optimizer follows a schedule of lr that the trace does not have.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/diagnosis/catalogue.h"

namespace truestep::oracle::hypotheses {
namespace {

// One number is fitted to each step, which says something only of many more elements than one.
constexpr std::size_t kFewestElements = 8, kElementsFitted = 256;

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

/// Least squares for a factor on each step's lr, in which the step is linear, and how far the true
/// factor may be from it. Nothing if some step fits no factor.
std::optional<Column> factors_on_lr(const Symptoms& symptoms, std::size_t rows) {
  const JudgedTrace& failing = symptoms.failing();
  const std::size_t elements = std::clamp((1U << 16) / rows, kFewestElements, kElementsFitted);
  const Chunk chunk{failing.rule.has_global_norm() ? symptoms.first().tensor : 0, 0,
                    std::min(symptoms.tensor().size, elements)};
  Trace part = symptoms.part();
  part.tensors.front().late_start.reset();
  const Judge exact(part, failing.rule, {.threads = 1, .unrounded = true});
  const Prediction rounded =
      predicted(Judge(part, failing.rule, {failing.data.options.dtype, 1}), chunk, rows);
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

constexpr std::size_t kFewestSteps = 8;

/// A schedule warms up, decays and now and then restarts. Factors that follow the data turn often.
bool is_regular(const Column& factors) {
  std::size_t turns = 0;
  double heading = 0;
  for (std::size_t row = 1; row < factors.values.size(); ++row) {
    const double change = factors.values[row] - factors.values[row - 1];
    if (std::abs(change) <= factors.radius[row] + factors.radius[row - 1]) continue;
    turns += change * heading < 0 ? 1 : 0;
    heading = change;
  }
  return turns <= 1 + factors.values.size() / kFewestSteps;
}

}  // namespace

List unrecorded_schedule(const Symptoms& symptoms) {
  const TraceTensor& fitted = symptoms.tensor();
  const Rule& claimed = symptoms.failing().rule;
  const auto has_the_steps = [&](const TraceTensor& tensor) {
    return *tensor.step_numbers == *fitted.step_numbers;
  };
  if (!uses(claimed, Setting::lr) || fitted.size < kFewestElements || fitted.rows() < 2 ||
      !std::ranges::all_of(symptoms.failing().trace->tensors, has_the_steps) ||
      !factors_on_lr(symptoms, std::min(fitted.rows(), symptoms.first().row + 2))) {
    return {};
  }
  const std::optional<Column> factors = factors_on_lr(symptoms, fitted.rows());
  if (!factors) return {};
  double floor = 0, ceiling = HUGE_VAL;  // of one factor for all steps, which would be no schedule
  for (std::size_t row = 0; row < fitted.rows(); ++row) {
    floor = std::max(floor, factors->values[row] - factors->radius[row]);
    ceiling = std::min(ceiling, factors->values[row] + factors->radius[row]);
  }
  if (floor <= ceiling) return {};

  const auto apply = [by = *factors](Rule& rule, Trace& trace) {
    for (TraceTensor& tensor : trace.tensors) {
      Column lr = by;
      for (std::size_t row = 0; row < tensor.rows(); ++row) {
        const auto& given = tensor.columns[Setting::lr];
        const double asked = given ? given->values[row] : rule[Setting::lr];
        lr.values[row] *= asked;
        lr.radius[row] *= asked;
      }
      tensor.columns[Setting::lr] = std::make_shared<const Column>(std::move(lr));
    }
  };
  const std::size_t first = std::min(symptoms.first().row, fitted.rows() - 2);
  const auto lr_at = [&](std::size_t row) {
    const double asked = fitted.settings_at(claimed, row)[Setting::lr].value();
    const double factor = factors->values[row] > factors->radius[row] ? factors->values[row] : 0;
    return fmt::format("{:.5g} at step {}", asked * factor, fitted.step(row));
  };
  const bool is_alone = symptoms.failing().trace->tensors.size() == 1;
  List list{
      {"setting/lr-schedule",
       fmt::format("lr acts as another value from step to step, {} and {}, as under a "
                   "schedule that {}{}",
                   lr_at(first), lr_at(fitted.rows() - 1),
                   fitted.columns[Setting::lr] ? "is not the one recorded" : "was not recorded",
                   is_alone ? ", or a trust ratio" : ""),
       apply,
       "",
       {"lr"},
       Hypothesis::kLoose + 7}};
  // Where the step is linear in the gradient, a few steps cannot show which of the two is scaled.
  const bool is_linear = claimed.axes.accumulator == Accumulator::none;
  if (!is_regular(*factors) || (is_linear && fitted.rows() < kFewestSteps)) {
    list.push_back({"gradient/scale",
                    "each step is scaled by a factor of its own, as by clipping to a norm",
                    apply,
                    "",
                    {"gradient"},
                    Hypothesis::kLoose + 7});
  }
  return list;
}

}  // namespace truestep::oracle::hypotheses
