#include "truestep/fast/stepper.h"

#include <algorithm>

#include "truestep/fast/recipe.h"
#include "truestep/fast/storage.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"
#include "truestep/rules/state.h"

namespace truestep::fast {

Stepper::Stepper(Rule rule, std::uint64_t seed) : rule_(std::move(rule)), seed_(seed) {
  require_axes(rule_, "a built-in kernel");
  for (const Setting setting : kSettingsOfAxes) {
    accepted_[setting] = accepts(rule_, setting);
    if (setting != Setting::lr || rule_.has_lr()) validate(setting, rule_.settings[setting]);
  }
  recipe_for(rule_);
}

void Stepper::set(Setting setting, double value) {
  if (!accepted_[setting]) throw InputError(rule_.dialect + " has no " + to_string(setting));
  if (setting == Setting::initial_accumulator)
    throw InputError("no step reads initial_accumulator: fill v with it before the first");
  const Number number = Number::binary(value);
  validate(setting, number);
  rule_.settings[setting] = number;
}

std::optional<Format> Stepper::state_format(Slot slot, Format param) const {
  if (!affects_the_step(rule_, slot)) return std::nullopt;
  return state_format_of(rule_, slot, param);
}

Rule Stepper::rule_for(Format param) const { return with_storage_stated(rule_, param); }

Stepper::Plan Stepper::plan(std::span<const Buffers> tensors, const Step& step,
                            std::optional<double> lr) {
  if (step.t < 1) throw InputError("steps are numbered from 1");
  if (!lr) require_an_lr(rule_);
  require_a_horizon(rule_);
  const auto first = std::ranges::find_if(tensors, [](auto& b) { return b.param.size > 0; });
  const IdleState given = first == tensors.end()
                              ? IdleState{}
                              : IdleState{first->v.is_given(), first->buffer.is_given()};
  Plan made{.recipe = recipe_for(rule_, given)};
  Recipe& recipe = made.recipe;
  recipe.t = step.t;
  recipe.lr = lr.value_or(recipe.lr);
  recipe.grad_scale = step.grad_scale;
  recipe.buffer_is_new = step.buffer_is_new;
  list_.assign(rule_, recipe.branches.body, seed_, tensors);
  if (list_.computes_in(Format::float32)) made.float32 = checked_coefficients<float>(recipe);
  if (list_.computes_in(Format::float64)) made.float64 = checked_coefficients<double>(recipe);
  return made;
}

}  // namespace truestep::fast
