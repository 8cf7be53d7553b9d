#include "truestep/oracle/witness/element_step.h"
// It must come last.
#include "truestep/oracle/witness/enclosed_envelope.h"

namespace truestep::enclosed_oracle {

// One store says nothing of a bias.
void add_to_bias(const Budgets& /*b*/, const Block& /*block*/, std::size_t /*i*/, Bounds /*exact*/,
                 Bias& /*bias*/) {}

namespace {

Bounds bounds_of(Ends ends) { return {ends.lo, ends.hi}; }

/// A block of one element, with its numbers.
class OneElement {
 public:
  explicit OneElement(const ElementStep& step) {
    show(step.grad, block.grad, block.radius.grad);
    show(step.x, block.x, block.radius.x);
    show(step.new_x, block.new_x, block.radius.new_x);
    block.allowed_x = range({});
    if (const auto& carried = step.hidden.carried) block.carried = range(*carried);
    for (const Slot slot : kSlots) {
      if (const auto& before = step.before[slot])
        show(*before, block.before[slot], block.radius.before[slot]);
      if (const auto& after = step.after[slot])
        show(*after, block.after[slot], block.radius.after[slot]);
      if (const auto& state = step.hidden.state[slot]) block.state[slot] = range(*state);
    }
  }

  Block block{.size = 1, .is_exact = false};

  [[nodiscard]] ElementRanges ranges() const {
    ElementRanges all{outward(block.allowed_x)};
    if (block.carried.lo != nullptr) all.carried = outward(block.carried);
    for (const Slot slot : kSlots) {
      if (block.state[slot].lo != nullptr) all.state[slot] = outward(block.state[slot]);
    }
    return all;
  }

 private:
  static Ends outward(const Range& range) { return {range.lo->below(), range.hi->above()}; }

  Enclosed* hold(double number) {
    return numbers_.emplace_back(std::make_unique<Enclosed>(number)).get();
  }
  Range range(Ends ends) { return {hold(ends.lo), hold(ends.hi)}; }
  void show(Recorded number, const Enclosed*& value, const Enclosed*& radius) {
    value = hold(number.value);
    radius = hold(number.radius);
  }

  std::vector<std::unique_ptr<Enclosed>> numbers_;
};

/// They are the same from step to step, and cost more than one.
const Budgets& budgets_for(const Arithmetic& arithmetic) {
  thread_local std::optional<Budgets> last;
  if (last && last->arithmetic == arithmetic) return *last;
  Budgets& budgets = last.emplace(arithmetic);
  // A sum of two terms is charged this less itself. Only of a double is that exactly 0.
  budgets.sum_term = budgets.sum_term.above();
  return budgets;
}

EnclosedStep judge(const ElementStep& step, const Arithmetic& arithmetic) {
  const Budgets& budgets = budgets_for(arithmetic);
  StepModel model(budgets, *step.plan.formula, step.plan.how, step.plan.inputs());
  StepSums sums{.may_spread_nan = step.may_spread_nan};
  for (const auto& [value, total] : step.reductions)
    sums.reductions.push_back({{bounds_of(value)}, bounds_of(total)});
  model.sums = &sums;
  const OneElement element(step);
  const Counts counts = judge_on_single_lanes(model, element.block);
  return {element.ranges(), counts.judged > 0, counts.outside > 0, counts.param_outside > 0,
          prepared_tile(model).remarks[0].has_an_open_choice};
}

}  // namespace
}  // namespace truestep::enclosed_oracle

truestep::oracle::EnclosedStep truestep::oracle::enclose(const ElementStep& step,
                                                         const Arithmetic& arithmetic) {
  return enclosed_oracle::judge(step, arithmetic);
}
