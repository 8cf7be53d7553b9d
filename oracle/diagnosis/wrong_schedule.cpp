// The optimizer follows a schedule of lr that the trace does not have.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/variants/lr_fit.h"

namespace truestep::oracle::hypotheses {
namespace {

std::optional<Column> factors_for(const Symptoms& symptoms, std::size_t rows) {
  const JudgedTrace& failing = symptoms.failing();
  Trace part = symptoms.part();
  part.tensors.front().late_start.reset();
  return factors_on_lr(part, failing.rule.has_global_norm() ? symptoms.first().tensor : 0,
                       failing.rule, failing.data.options.dtype, rows);
}

}  // namespace

List unrecorded_schedule(const Symptoms& symptoms) {
  const TraceTensor& fitted = symptoms.tensor();
  const Rule& claimed = symptoms.failing().rule;
  const auto has_the_steps = [&](const TraceTensor& tensor) {
    return *tensor.step_numbers == *fitted.step_numbers;
  };
  if (!uses(claimed, Setting::lr) || fitted.size < kFewestElementsForAnLr || fitted.rows() < 2 ||
      !std::ranges::all_of(symptoms.failing().trace->tensors, has_the_steps) ||
      !factors_for(symptoms, std::min(fitted.rows(), symptoms.first().row + 2))) {
    return {};
  }
  const std::optional<Column> factors = factors_for(symptoms, fitted.rows());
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
  if (!is_regular(*factors) || (is_linear && fitted.rows() < kFewestStepsOfASchedule)) {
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
