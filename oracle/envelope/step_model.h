#pragma once

#include <memory>
#include <vector>

#include "truestep/oracle/envelope/budgets.h"
#include "truestep/oracle/envelope/scalar_envelope.h"
#include "truestep/program/scalars.h"

namespace truestep::oracle {

/// The result of an instruction that all elements share. It has one of the three.
struct Shared {
  ScalarEnvelope::Scalar scalar;
  ScalarEnvelope::Factor factor;
  ScalarEnvelope::Weight weight;
};

/// The terms of one number of a reduction, added up with no error but our own.
struct TermSum {
  Bounds exact;
  Bounds signs;  ///< the hull of the terms and 0
  double size = 0;

  void add(Bounds term) { add({term, term, std::max(-term.lo, term.hi)}); }
  void add(const TermSum& more) {
    exact = {exact.lo + more.exact.lo, exact.hi + more.exact.hi};
    signs = {std::min(signs.lo, more.signs.lo), std::max(signs.hi, more.signs.hi)};
    size += more.size;
  }
};

/// One reduction of one tensor at one step.
struct Reduced {
  /// With the subject's roundings. Infinite ends say that it may overflow.
  std::vector<Bounds> values;
  Bounds total;           ///< the first without them, if no term is negative
  std::size_t first = 0;  ///< the number of the first of the values

  bool is_dense = false;  ///< of an iteration: it has parts that are too large for intervals
  /// The dense parts of an iteration's result, whose errors together have this Frobenius norm at
  /// most, from the middles of their intervals.
  struct Joint {
    std::vector<bool> is_member;
    double radius = 0;
  } joint;
  /// Of an iteration's result, nothing is known but that its entries are numbers of this format.
  std::optional<Format> lattice;
};

struct StepSums {
  std::vector<Reduced> reductions;
  /// A term that was taken as 0 may be NaN, and then so may all that depends on it.
  bool may_spread_nan = false;
};

/// The envelope of a sum of so many terms, or of their mean.
Bounds reduction_bounds(const TermSum& sum, std::size_t terms, bool is_mean,
                        const Arithmetic& arithmetic);

/// a s + b s^3 + c s^5
struct Polynomial {
  Bounds a, b, c;

  /// No partial result is larger, for entries or norms up to `size`.
  [[nodiscard]] double growth(double size) const {
    const double most = std::max(1.0, size);
    return (1 + magnitude(a)) * (1 + magnitude(b) + magnitude(c)) * most * most * most * most *
           most;
  }
};

/// A program's iteration at one step's settings.
struct StepIteration {
  struct Divisor {
    std::optional<Bounds> factor, floor, addend;
  };

  const program::Iteration* written = nullptr;
  std::vector<Polynomial> polynomials;
  std::optional<Divisor> divisor;
};

/// A fault of an iteration that a diagnosis supposes.
struct IterationSlip {
  enum class Kind : std::uint8_t {
    none,
    reshaped,  ///< a tall matrix's result is not transposed back
    squares_entries,
    gram_without_its_tail,  ///< after whole groups of `number` terms
    last_axis_apart,        ///< a tensor is flattened to all other axes by that one
    // In these, each matrix has its own norm.
    last_two_axes,
    row_shards,  ///< `number` of them
    column_shards,
  };

  Kind kind = Kind::none;
  std::size_t number = 1;
};

/// What all elements of one step of one tensor share.
struct StepModel {
  /// The budgets, the formula and the step's tensor must outlive it.
  StepModel(const Budgets& given, const formula::Formula& of, const formula::Specialization& how,
            const program::StepInputs& step);

  const Budgets& budgets;
  const formula::Formula& formula;
  const formula::Grid& grid;
  std::shared_ptr<const program::Program> program;
  std::vector<Shared> shared;  ///< by register
  PerSlot<Storage> old_state;  ///< how each slot is loaded
  std::vector<StepIteration> iterations;
  const StepSums* sums = nullptr;
  IterationSlip iteration_slip;
  double step_scale = 1;  ///< on what is taken off the parameter beside decay, for a rival

  /// Reduction k, as this element of the tensor reads it.
  [[nodiscard]] const Bounds& reduced_at(std::size_t k, std::size_t element) const {
    const Reduced& reduced = sums->reductions[k];
    if (reduced.values.size() == 1) return reduced.values[0];
    return reduced.values[grid.index(formula.reductions[k].of_result, element) - reduced.first];
  }
  /// The averages take their weights from another model of the same program.
  void average_as(const StepModel& other);
};

}  // namespace truestep::oracle
