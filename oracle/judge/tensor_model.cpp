#include "truestep/oracle/judge/tensor_model.h"

namespace truestep::oracle {
namespace {

// A buffer is new at step 1. Where a step with momentum 0 is skipped, it stays new until one has
// it.
bool buffer_is_new(const TraceTensor& tensor, std::size_t row, const Dialect& dialect) {
  if (tensor.step(row) == 1) return true;
  const auto& momentum = tensor.columns[Setting::momentum];
  if (!momentum || momentum->values[row] == 0 || !dialect.skips_zero_momentum()) return false;
  for (; tensor.step(row) != 1; --row) {
    if (row == 0 || tensor.jumps_at(row) || momentum->values[row - 1] != 0) return false;
  }
  return true;
}

Number times(const Number& number, double scale) {
  if (scale == 1) return number;
  return Number::binary(number.value() * scale, number.recorded_in())
      .within(number.radius() * scale);
}

}  // namespace

Bounds initial_state(Slot slot, const Axes& axes, const Settings& settings,
                     const Arithmetic& arithmetic) {
  const Bounds b = ScalarEnvelope(arithmetic).constant(initial_value(axes, settings, slot));
  if (holds(arithmetic.state[slot], arithmetic.compute)) return b;
  return {round_to(arithmetic.state[slot], b.lo), round_to(arithmetic.state[slot], b.hi)};
}

TensorModel::TensorModel(const TraceTensor& tensor, std::shared_ptr<const Rule> rule,
                         const Arithmetic& arithmetic, Format param_format)
    : tensor_(&tensor),
      rule_(std::move(rule)),
      arithmetic_(arithmetic),
      budgets_(arithmetic),
      axes_(active_axes(tensor.loudest(*rule_))),
      dialect_(&find_dialect(rule_->dialect)),
      param_format_(param_format) {}

std::size_t TensorModel::state_size(Slot slot, std::size_t elements) const {
  if (!axes_.factored) return keeps(axes_, slot) ? elements : 0;
  const auto shape = state_shape(*rule_, axes_, slot, tensor_->shape);
  return shape ? io::count_elements(*shape) : 0;
}

StepModel TensorModel::step(std::size_t row) const {
  Settings settings = tensor_->settings_at(*rule_, row);
  const auto& counter = tensor_->quirks.counter;
  const std::int64_t t = counter ? counter(tensor_->step(row)) : tensor_->step(row);
  settings[Setting::weight_decay] = times(settings[Setting::weight_decay], decay_scale);
  if (axes_.factored) {
    settings[Setting::min_factored] =
        rule_->settings[Setting::min_factored];  // it shapes the state
    reference::FactoredPlan plan =
        reference::plan_factored(*rule_, settings, t, param_format_, tensor_->shape);
    plan.axes.numerator = axes_.numerator;
    plan.rate_scale = lr_scale;
    return {.budgets = budgets_, .factored = std::move(plan)};
  }
  settings[Setting::lr] = times(settings[Setting::lr], lr_scale);
  const reference::Plan plan =
      reference::plan_step(*rule_, axes_, settings, t, buffer_is_new(*tensor_, row, *dialect_));
  ScalarEnvelope algebra(arithmetic_);
  StepModel model{budgets_, reference::coefficients(algebra, *rule_, settings, plan),
                  norms ? (*norms)[row] : Bounds{}};
  if (const auto& averaging = tensor_->quirks.averaging) {
    for (const Setting beta : {Setting::beta1, Setting::beta2})
      settings[beta] = Number::binary(averaging(settings[beta].value()));
    const auto other = reference::coefficients(algebra, *rule_, settings, plan);
    model.k.beta1 = other.beta1;
    model.k.beta2 = other.beta2;
  }
  return model;
}

Bounds TensorModel::initial_state(Slot slot) const {
  return oracle::initial_state(slot, axes_, tensor_->settings_at(*rule_, 0), arithmetic_);
}

// Only a rival can lack state that the trace needs. A running maximum still bounds the step from
// above, whatever it was before; the upper end only has to stay clear of the overflow guards.
Bounds TensorModel::unknown_state(Slot slot) const {
  if (slot != Slot::vmax) return {kNaN, kNaN};
  return {0, std::min(budgets_.limit * 0x1p-20, budgets_.state[slot].largest)};
}

}  // namespace truestep::oracle
