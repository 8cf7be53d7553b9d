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
  Bounds total;  ///< the first without them, if no term is negative
};

struct StepSums {
  std::vector<Reduced> reductions;
  /// A term that was taken as 0 may be NaN, and then so may all that depends on it.
  bool may_spread_nan = false;
};

/// The envelope of a sum of so many terms, or of their mean.
Bounds reduction_bounds(const TermSum& sum, std::size_t terms, bool is_mean,
                        const Arithmetic& arithmetic);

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
  const StepSums* sums = nullptr;
  double step_scale = 1;  ///< on what is taken off the parameter beside decay, for a rival

  /// The averages take their weights from another model of the same program.
  void average_as(const StepModel& other);
};

}  // namespace truestep::oracle
