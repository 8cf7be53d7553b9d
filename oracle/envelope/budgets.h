#pragma once

#include "truestep/oracle/envelope/arithmetic.h"
#include "truestep/oracle/envelope/bounds.h"

namespace truestep::oracle {

/// How an array's values enter and leave the compute format.
struct Storage {
  double load_error = 0;   ///< relative; zero if the compute format holds every stored value
  double store_error = 0;  ///< relative: a rounding on the way to the storage format
  bool narrower = false;   ///< a store rounds what was computed
  /// Adding and subtracting 2^exponent times this rounds a double to the format; 0 for float64.
  double rounder = 0;
  double smallest_normal = 0;
  double largest = 0;
  Rounding rounding = Rounding::nearest;
  double spacing = 0;         ///< of its numbers from 1 to 2
  double load_underflow = 0;  ///< absolute, beside load_error
};

/// The constants of the element primitives, worked out once.
struct Budgets {
  explicit Budgets(const Arithmetic& given);

  /// Whether the slot's old value is multiplied by its decay in its own, narrower format.
  [[nodiscard]] bool decays_narrowly(Slot slot) const;
  /// How such a slot is loaded before a decay that is positive.
  [[nodiscard]] Storage before_decay(Slot slot, double decay) const;

  Arithmetic arithmetic;
  bool stores_plainly;  ///< otherwise elements are judged one at a time
  double u;
  double tiny;
  double limit;
  double largest;        ///< of the compute format
  double flushed_below;  ///< when loading or storing
  Bounds one_rounding;   ///< factors for a non-negative result
  Bounds root;
  Bounds norm;
  double add;         ///< on the result of one addition
  double mix;         ///< on the terms of an addition that may be regrouped
  double sum_term;    ///< on all terms, for each term of the parameter's sum after the second
  double decay_term;  ///< likewise, where the term may be folded into x (1 - lr wd)
  double own;         ///< the envelope's own error, per term
  Storage param, grad;
  PerSlot<Storage> state;
  double master_error = 0;  ///< on the hidden parameter
  double kahan_error = 0;   ///< on the residual and the step
  double hidden_underflow = 0;
};

}  // namespace truestep::oracle
