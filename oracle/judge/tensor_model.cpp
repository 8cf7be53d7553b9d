#include "truestep/oracle/judge/tensor_model.h"

#include "truestep/oracle/trace/chunks.h"
#include "truestep/rules/state.h"

namespace truestep::oracle {
namespace {

// Where a step with momentum 0 is skipped, the buffer stays new until one has it.
bool buffer_is_still_new(const TraceTensor& tensor, std::size_t row) {
  const auto& momentum = tensor.columns[Setting::momentum];
  if (!momentum || momentum->values[row] == 0) return false;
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

Bounds initial_state(Slot slot, const Rule& rule, const Settings& settings,
                     const Arithmetic& arithmetic) {
  const Bounds b = ScalarEnvelope(arithmetic).constant(initial_value(rule, settings, slot));
  if (holds(arithmetic.state[slot], arithmetic.compute)) return b;
  return {round_to(arithmetic.state[slot], b.lo), round_to(arithmetic.state[slot], b.hi)};
}

TensorModel::TensorModel(const TraceTensor& tensor, std::shared_ptr<const Rule> rule,
                         const Arithmetic& arithmetic, Format param_format)
    : tensor_(&tensor),
      rule_(std::move(rule)),
      budgets_(arithmetic),
      dialect_(&dialect_of(*rule_)),
      formula_(formula::formula_of(*rule_)),
      facts_{formula_->grid_for(tensor.shape), param_format},
      run_(for_a_run(*formula_, *rule_, tensor.settings_at(*rule_, 0), tensor.varying_settings(),
                     &facts_)) {
  if (const auto& codec = rule_->profile.codec; codec && codec->quantises(tensor.size))
    codec_ = codec;
  const bool may_seed_late = tensor.columns[Setting::momentum] && dialect_->skips_zero_momentum();
  if (rule_->axes.first_step == FirstStep::seed && (may_seed_late || tensor.quirks.counter)) {
    formula_ = formula::formula_of(*rule_, false);
    seeding_late_ = formula::formula_of(*rule_, true);
  }
}

std::size_t TensorModel::granule() const {
  return rule_->orthogonalises() ? kChunkSize : codec_ ? codec_->block_size : 1;
}

StepPlan TensorModel::plan(std::size_t row) const {
  Settings settings = tensor_->settings_at(*rule_, row);
  const auto& counter = tensor_->quirks.counter;
  const std::int64_t t = counter ? counter(tensor_->step(row)) : tensor_->step(row);
  settings[Setting::weight_decay] = times(settings[Setting::weight_decay], scales.weight_decay);
  settings[Setting::lr] = times(settings[Setting::lr], scales.lr);
  const bool is_new =
      seeding_late_ && (tensor_->step(row) == 1 ||
                        (dialect_->skips_zero_momentum() && buffer_is_still_new(*tensor_, row)));
  const formula::Formula& own = is_new ? *seeding_late_ : *formula_;
  const formula::Specialization how = for_a_step(own, *rule_, run_, settings, t, facts_);
  return {&own, how, &facts_, std::move(settings), t};
}

StepModel TensorModel::step(std::size_t row) const {
  StepPlan planned = plan(row);
  Settings& settings = planned.settings;
  StepModel model(budgets_, *planned.formula, planned.how, planned.inputs());
  model.step_scale = scales.step;
  model.iteration_slip = tensor_->quirks.iteration;
  if (const auto& averaging = tensor_->quirks.averaging) {
    for (const Setting setting : kSettings) {
      if (rule_->kind_of(setting) == Kind::weight)
        settings[setting] = Number::binary(averaging(settings[setting].value()));
    }
    model.average_as(StepModel(budgets_, *planned.formula, planned.how, planned.inputs()));
  }
  return model;
}

Bounds TensorModel::initial_state(Slot slot) const {
  return oracle::initial_state(slot, *rule_, tensor_->settings_at(*rule_, 0), arithmetic());
}

// Only a rival can lack state that the trace needs. A running maximum still bounds the step from
// above, whatever it was before; the upper end only has to stay clear of the overflow guards.
Bounds TensorModel::unknown_state(Slot slot) const {
  if (slot != Slot::vmax || rule_->formula) return {kNaN, kNaN};
  return {0, std::min(budgets_.limit * 0x1p-20, budgets_.state[slot].largest)};
}

}  // namespace truestep::oracle
