#pragma once

#include <boost/multiprecision/mpfr.hpp>
#include <cmath>
#include <type_traits>

#include "truestep/rules/number.h"

namespace truestep::reference {

// Generic code calls these unqualified, for double and for Real alike.
using std::abs;
using std::exp;
using std::floor;
using std::log;
using std::pow;
using std::sqrt;

/// An MPFR number. New values take the precision of the thread that makes them.
using Real = boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<0>,
                                           boost::multiprecision::et_off>;

/// Sets this thread's precision, in decimal digits, until the end of the scope.
class WorkingPrecision {
 public:
  explicit WorkingPrecision(unsigned digits) : saved_(Real::thread_default_precision()) {
    Real::thread_default_precision(digits);
  }
  ~WorkingPrecision() { Real::thread_default_precision(saved_); }
  WorkingPrecision(const WorkingPrecision&) = delete;
  WorkingPrecision& operator=(const WorkingPrecision&) = delete;

 private:
  unsigned saved_;
};

/// A decimal means that decimal, to the working precision; not the double nearest to it.
template <class S>
S to_scalar(const Number& number) {
  if constexpr (std::is_floating_point_v<S>) {
    return static_cast<S>(number.value());
  } else {
    return number.is_decimal() ? S(number.text()) : S(number.value());
  }
}

}  // namespace truestep::reference
