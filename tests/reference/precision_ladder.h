#pragma once

#include "support/dice.h"
#include "support/properties.h"
#include "truestep/reference/vectors.h"

namespace truestep::testing {

using reference::Index;
using reference::Real;
using RealVector = reference::Vector<Real>;

/// Asserts that a discrepancy is rounding error and nothing else. Rounding error falls with the
/// precision, at no less than a third of its rate even through square roots; a wrong formula's
/// error does not fall at all.
template <class Discrepancy>
void assert_vanishes_with_precision(const Discrepancy& discrepancy) {
  for (const int digits : {40, 80, 160}) {
    const reference::WorkingPrecision precision(digits);
    const Real error = discrepancy();
    RC_LOG() << digits << " digits: " << error.str(3) << '\n';
    RC_ASSERT(static_cast<bool>(error <= pow(Real(10), -digits / 3)));
  }
}

/// Doubles, so that it is the same vector at every precision. Some entries are zero.
inline RealVector random_vector(Dice& dice, Index d) {
  RealVector v(d);
  for (Real& entry : v) entry = dice.one_in(5) ? 0 : dice.sized(-3, 1);
  return v;
}

}  // namespace truestep::testing
