#pragma once

#include "truestep/reference/vectors.h"

namespace truestep::reference {

/// The lecture's H: symmetric and positive semidefinite, held as U diag(weights) U^T.
/// S is Real or double.
template <class S>
class Metric {
 public:
  static Metric diagonal(Vector<S> entries);
  /// h I in d dimensions.
  static Metric scalar(Index d, const S& h);
  /// Eigenvalues that rounding cannot tell from zero, below d^2 epsilon |H|, are taken as zero.
  static Metric full(const Matrix<S>& h);

  /// The matrix square root.
  [[nodiscard]] Metric root() const;

  /// H^-1 m. Where a diagonal H is zero the result is zero if m is, and an InputError if not.
  /// A singular full H is pseudo-inverted.
  [[nodiscard]] Vector<S> solve(const Vector<S>& m) const;

  [[nodiscard]] bool is_diagonal() const { return basis_.size() == 0; }
  [[nodiscard]] const Vector<S>& weights() const { return weights_; }
  [[nodiscard]] Vector<S> to_eigenbasis(const Vector<S>& x) const;
  [[nodiscard]] Vector<S> from_eigenbasis(const Vector<S>& y) const;
  [[nodiscard]] Matrix<S> matrix() const;

 private:
  Metric(Vector<S> weights, Matrix<S> basis);

  Vector<S> weights_;
  Matrix<S> basis_;  // U, or empty for the identity
};

extern template class Metric<Real>;
extern template class Metric<double>;

}  // namespace truestep::reference
