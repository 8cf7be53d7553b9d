#pragma once

#include "truestep/oracle/envelope/block.h"
#include "truestep/oracle/envelope/step_plan.h"
#include "truestep/oracle/trace/trace.h"

namespace truestep::oracle {

/// What a state array can hold before step 1.
Bounds initial_state(Slot slot, const Rule& rule, const Settings& settings,
                     const Arithmetic& arithmetic);

/// A rule as it applies to one tensor of a trace.
class TensorModel {
 public:
  TensorModel(const TraceTensor& tensor, std::shared_ptr<const Rule> rule,
              const Arithmetic& arithmetic, Format param_format);

  /// Factors that make a rival of it.
  struct Scales {
    double lr = 1, step = 1, weight_decay = 1, gradient = 1;
  };
  Scales scales;

  [[nodiscard]] const TraceTensor& tensor() const { return *tensor_; }
  [[nodiscard]] const Arithmetic& arithmetic() const { return budgets_.arithmetic; }
  [[nodiscard]] const Rule& rule() const { return *rule_; }
  [[nodiscard]] const formula::Formula& formula() const { return *formula_; }
  [[nodiscard]] const formula::Grid& grid() const { return facts_.grid; }
  /// Whether any step of this tensor needs the state.
  [[nodiscard]] bool keeps(Slot slot) const { return formula::has(run_.kept, slot); }
  [[nodiscard]] formula::Extent extent_of(Slot slot) const { return formula_->state[slot].extent; }
  /// Nothing if no state of this tensor is quantised.
  [[nodiscard]] const std::optional<Codec>& codec() const { return codec_; }
  [[nodiscard]] bool is_quantised(Slot slot) const {
    return codec_ && keeps(slot) && extent_of(slot) == formula::kElement;
  }
  /// So many neighbouring elements are judged together, or not at all.
  [[nodiscard]] std::size_t granule() const;
  /// -1 where the dialect stores the state negated, else 1.
  [[nodiscard]] double stored_sign(Slot slot) const {
    return slot == Slot::buffer && dialect_->negates_buffer ? -1 : 1;
  }

  /// It refers to this model.
  [[nodiscard]] StepPlan plan(std::size_t row) const;
  /// Without the step's reductions. It refers to this model.
  [[nodiscard]] StepModel step(std::size_t row) const;
  /// What the state can be before step 1.
  [[nodiscard]] Bounds initial_state(Slot slot) const;
  /// What it can be after steps that were not recorded.
  [[nodiscard]] Bounds unknown_state(Slot slot) const;

 private:
  const TraceTensor* tensor_;
  std::shared_ptr<const Rule> rule_;
  Budgets budgets_;
  const Dialect* dialect_;
  std::shared_ptr<const formula::Formula> formula_;
  /// Where momentum may begin after step 1, the formula of that step.
  std::shared_ptr<const formula::Formula> seeding_late_;
  formula::TensorFacts facts_;
  formula::Specialization run_;
  std::optional<Codec> codec_;
};

}  // namespace truestep::oracle
