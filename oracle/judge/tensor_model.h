#pragma once

#include "truestep/oracle/envelope/block.h"
#include "truestep/oracle/trace/trace.h"

namespace truestep::oracle {

/// What a state array can hold before step 1.
Bounds initial_state(Slot slot, const Axes& axes, const Settings& settings,
                     const Arithmetic& arithmetic);

/// A rule as it applies to one tensor of a trace.
class TensorModel {
 public:
  TensorModel(const TraceTensor& tensor, std::shared_ptr<const Rule> rule,
              const Arithmetic& arithmetic, Format param_format);

  double lr_scale = 1, decay_scale = 1;  ///< for a rival
  /// |g|^2 at each row, for a rule that needs it.
  std::shared_ptr<const std::vector<Bounds>> norms;

  [[nodiscard]] const TraceTensor& tensor() const { return *tensor_; }
  [[nodiscard]] const Arithmetic& arithmetic() const { return arithmetic_; }
  /// The axes that are active at any step.
  [[nodiscard]] const Axes& axes() const { return axes_; }
  [[nodiscard]] const Rule& rule() const { return *rule_; }
  /// How many numbers of this state go with `elements` elements; 0 if there is none.
  [[nodiscard]] std::size_t state_size(Slot slot, std::size_t elements) const;
  /// -1 where the dialect stores the state negated, else 1.
  [[nodiscard]] double stored_sign(Slot slot) const {
    return slot == Slot::buffer && dialect_->negates_buffer ? -1 : 1;
  }

  [[nodiscard]] StepModel step(std::size_t row) const;
  /// What the state can be before step 1.
  [[nodiscard]] Bounds initial_state(Slot slot) const;
  /// What it can be after steps that were not recorded.
  [[nodiscard]] Bounds unknown_state(Slot slot) const;

 private:
  const TraceTensor* tensor_;
  std::shared_ptr<const Rule> rule_;
  Arithmetic arithmetic_;
  Budgets budgets_;
  Axes axes_;
  const Dialect* dialect_;
  Format param_format_;
};

}  // namespace truestep::oracle
