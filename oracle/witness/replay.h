#pragma once

// Nobody is accused on the word of the fast code alone. A witness is judged again without vectors,
// and its element's steps in MPFI.

#include <functional>

#include "truestep/oracle/judge/judge.h"
#include "truestep/oracle/witness/element_step.h"

namespace truestep::oracle {

/// The fast code found an element outside, and the second judgement did not. The fault is ours.
class Disagreement : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

using EnclosureListener = std::function<void(const ElementStep& given, const EnclosedStep& found)>;

/// A target that judges one element of the step in MPFI, and any others on single lanes.
Target enclosing(std::size_t element, const TensorModel& model, std::size_t row,
                 const EnclosureListener& told);

/// The second judge of a trace.
class Replay {
 public:
  /// Throws Disagreement unless it finds the position outside.
  Replay(const Trace& trace, const Rule& rule, const JudgeOptions& options,
         const Position& position);

  /// A certificate of more would take Coq too long.
  static constexpr std::size_t kMostSteps = 1000;

  [[nodiscard]] const TensorModel& model() const { return judge_.models()[position_.tensor]; }
  [[nodiscard]] const Witness& witness() const { return witness_; }
  /// The rows that the witness depends on.
  [[nodiscard]] std::span<const std::size_t> rows() const { return rows_; }
  /// The step of each, up to kMostSteps of them.
  [[nodiscard]] const std::vector<ElementStep>& steps() const { return steps_; }
  /// Whether the value seen may be outside only because no outcome of an open choice gives it.
  [[nodiscard]] bool may_lie_between_outcomes() const;

 private:
  Judge judge_;
  Position position_;
  Witness witness_;
  std::vector<std::size_t> rows_;
  std::vector<ElementStep> steps_;
  bool ends_in_an_open_choice_ = false;
};

}  // namespace truestep::oracle
