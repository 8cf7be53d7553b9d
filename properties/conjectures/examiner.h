#pragma once

// A question on one instance: in doubles for the search, and surely for the report.

#include <deque>

#include "truestep/properties/conjectures/reading.h"
#include "truestep/properties/conjectures/rough.h"
#include "truestep/properties/conjectures/sure.h"

namespace truestep::properties::conjectures {

struct Answer {
  /// The first violation, or else the closest approach; of a measured question, the largest ratio.
  /// Its truth is unknown if nothing was judged, and its score then leads towards the hypothesis.
  Reading reading{.score = -8};
  std::size_t step = 0, element = 0;
  double excess = 0;          ///< lhs - rhs, which their doubles may not show
  bool is_cut_short = false;  ///< by a step that is undefined
  bool met_the_hypothesis = false;
  bool has_a_tie = false;  ///< in a strict comparison

  [[nodiscard]] bool fails() const { return reading.truth == Truth::fails; }
  [[nodiscard]] bool is_judged() const { return reading.truth != Truth::unknown; }
};

class Examiner {
 public:
  explicit Examiner(const Question& question);

  [[nodiscard]] const Question& question() const { return question_; }
  Answer roughly(const Instance& instance);
  /// With more bits, if the first try leaves something open that they might settle.
  Answer surely(const Instance& instance);
  /// Whether the exact reference takes the instance's steps to the same x and state.
  bool reference_agrees(const Instance& instance);

  /// The work so far, in operations on doubles. Budgets are in these and not in seconds, so that a
  /// seed fixes the report.
  [[nodiscard]] std::size_t work() const { return work_; }

 private:
  template <class S>
  Answer run(Machine<S>& machine, const Instance& instance);

  const Question& question_;
  std::deque<Machine<Rough>> rough_;  ///< for each shape
  std::size_t work_ = 0;
};

}  // namespace truestep::properties::conjectures
