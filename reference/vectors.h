#pragma once

#include <Eigen/Core>
#include <boost/multiprecision/eigen.hpp>

#include "truestep/reference/real.h"

namespace truestep::reference {

using Eigen::Index;

template <class S>
using Vector = Eigen::Matrix<S, Eigen::Dynamic, 1>;
template <class S>
using Matrix = Eigen::Matrix<S, Eigen::Dynamic, Eigen::Dynamic>;

/// v + s in every coordinate.
template <class S>
Vector<S> plus(Vector<S> v, const S& s) {
  for (S& entry : v) entry += s;
  return v;
}

template <class S>
Vector<S> roots(Vector<S> v) {
  for (S& entry : v) entry = sqrt(entry);
  return v;
}

/// With 0^0 = 1.
template <class S>
Vector<S> powers(Vector<S> v, const S& exponent) {
  for (S& entry : v) entry = pow(entry, exponent);
  return v;
}

}  // namespace truestep::reference
