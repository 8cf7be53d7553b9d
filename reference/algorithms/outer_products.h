#pragma once

// The lecture accumulates whole outer products g g^T and then reads only their diagonal.
// An algorithm takes either form: Full as printed, for small d, or Diagonal, which is equal to it.

#include "truestep/reference/vectors.h"

namespace truestep::reference {

template <class S>
struct Full {
  using Q = Matrix<S>;
  static Q identity(Index d) { return Q::Identity(d, d); }
  static Q zero(Index d) { return Q::Zero(d, d); }
  static Q outer(const Vector<S>& g) { return g.lazyProduct(g.transpose()); }
  static Vector<S> diag(const Q& q) { return q.diagonal(); }
};

template <class S>
struct Diagonal {
  using Q = Vector<S>;
  static Q identity(Index d) { return Q::Ones(d); }
  static Q zero(Index d) { return Q::Zero(d); }
  static Q outer(const Vector<S>& g) { return g.cwiseProduct(g); }
  static Vector<S> diag(const Q& q) { return q; }
};

}  // namespace truestep::reference
