#pragma once

// One step of one element, in plain numbers. It names none of the envelope's types that hold
// doubles, since enclosed_step.cpp compiles those again.

#include <optional>
#include <vector>

#include "truestep/oracle/envelope/arithmetic.h"
#include "truestep/oracle/envelope/step_plan.h"

namespace truestep::oracle {

/// Both are NaN for any value at all.
struct Ends {
  double lo = 0, hi = 0;
};

/// A number of the trace, and how far it may be from the true one.
struct Recorded {
  double value = 0, radius = 0;
};

/// Before a step, what is known of what the trace hides. After it, what the step allows.
struct ElementRanges {
  Ends x;
  std::optional<Ends> carried;         ///< the parameter with its hidden part
  PerSlot<std::optional<Ends>> state;  ///< none where the rule does not keep it
};

struct ElementStep {
  /// One of the formula's reductions, as this element reads it.
  struct Reduction {
    Ends value, total;
  };

  StepPlan plan;
  Recorded grad, x, new_x;
  PerSlot<std::optional<Recorded>> before, after;
  ElementRanges hidden;
  std::vector<Reduction> reductions;
  bool may_spread_nan = false;
};

struct EnclosedStep {
  ElementRanges allowed;  ///< rounded outward
  bool is_judged = false, is_outside = false, param_is_outside = false;
  bool has_an_open_choice = false;
};

/// The envelope of the step in MPFI. Throws UndecidedComparison.
EnclosedStep enclose(const ElementStep& step, const Arithmetic& arithmetic);

}  // namespace truestep::oracle
