#include "truestep/reference/metric.h"

#include <Eigen/Eigenvalues>

#include "truestep/rules/error.h"

namespace truestep::reference {

template <class S>
Metric<S>::Metric(Vector<S> weights, Matrix<S> basis)
    : weights_(std::move(weights)), basis_(std::move(basis)) {
  for (const S& weight : weights_) {
    if (weight < 0) throw InputError("a metric must be positive semidefinite");
  }
}

template <class S>
Metric<S> Metric<S>::diagonal(Vector<S> entries) {
  return {std::move(entries), {}};
}

template <class S>
Metric<S> Metric<S>::scalar(Index d, const S& h) {
  return diagonal(Vector<S>::Constant(d, h));
}

template <class S>
Metric<S> Metric<S>::full(const Matrix<S>& h) {
  if (h.rows() != h.cols() || h.size() == 0) throw InputError("a metric must be a square matrix");
  const Eigen::SelfAdjointEigenSolver<Matrix<S>> solver(h);
  if (solver.info() != Eigen::Success) throw InputError("the metric has no eigendecomposition");
  Vector<S> weights = solver.eigenvalues();
  const S noise = S(h.size()) * std::numeric_limits<S>::epsilon() * weights.cwiseAbs().maxCoeff();
  for (S& weight : weights) {
    if (abs(weight) <= noise) weight = 0;
  }
  return {std::move(weights), solver.eigenvectors()};
}

template <class S>
Metric<S> Metric<S>::root() const {
  return {roots(weights_), basis_};
}

template <class S>
Vector<S> Metric<S>::solve(const Vector<S>& m) const {
  Vector<S> y = to_eigenbasis(m);
  for (Index i = 0; i < y.size(); ++i) {
    if (weights_[i] == 0 && y[i] != 0 && is_diagonal()) {
      throw InputError("the rule divides a non-zero step by zero; set eps above 0");
    }
    y[i] = weights_[i] == 0 ? S(0) : y[i] / weights_[i];
  }
  return from_eigenbasis(y);
}

template <class S>
Vector<S> Metric<S>::to_eigenbasis(const Vector<S>& x) const {
  if (x.size() != weights_.size()) throw InputError("a vector and its metric differ in dimension");
  if (is_diagonal()) return x;
  return basis_.transpose().lazyProduct(x);
}

template <class S>
Vector<S> Metric<S>::from_eigenbasis(const Vector<S>& y) const {
  if (is_diagonal()) return y;
  return basis_.lazyProduct(y);
}

template <class S>
Matrix<S> Metric<S>::matrix() const {
  if (is_diagonal()) return weights_.asDiagonal();
  const Matrix<S> scaled = basis_ * weights_.asDiagonal();
  return scaled.lazyProduct(basis_.transpose());
}

template class Metric<Real>;
template class Metric<double>;

}  // namespace truestep::reference
