#pragma once

// The reference's numbers, and small helpers for writing formulas in them. S is Real or double.

#include <algorithm>

#include "truestep/properties/case.h"
#include "truestep/reference/vectors.h"

namespace truestep::properties {

using reference::Index;
using reference::Real;
using reference::Vector;
using std::abs;
using std::log;
using std::pow;
using std::sqrt;
using Vec = Vector<Real>;

template <class S = Real>
Vector<S> vector_of(const Row& row) {
  Vector<S> result(row.size());
  std::ranges::copy(row, result.begin());
  return result;
}

template <class S>
Row row_of(const Vector<S>& vector) {
  Row row;
  row.reserve(vector.size());
  for (const S& entry : vector) row.push_back(static_cast<double>(entry));
  return row;
}

template <class S>
S square(const S& a) {
  return a * a;
}

/// A setting as the formulas see it. One that the rule does not read takes the value at which it
/// would drop out: 0, except that gamma is 1 in a rule that divides.
template <class S = Real>
S effective(const Rule& rule, Setting setting) {
  if (uses(rule.axes, setting)) return reference::to_scalar<S>(rule.settings[setting]);
  return S(setting == Setting::gamma && rule.axes.accumulator != Accumulator::none ? 1 : 0);
}

}  // namespace truestep::properties
