#pragma once

// The named rules' primitives over MPFI's intervals: each result contains the exact one.

#include <boost/multiprecision/mpfi.hpp>
#include <stdexcept>

#include "truestep/properties/certificates/certificates.h"
#include "truestep/properties/certificates/stepping.h"

namespace truestep::properties {

using Interval = boost::multiprecision::number<boost::multiprecision::mpfi_float_backend<50>,
                                               boost::multiprecision::et_off>;

/// The intervals are too wide to say which branch is taken, or that a divisor is not zero.
class Undecided : public std::runtime_error {
 public:
  Undecided() : std::runtime_error("an interval contains zero") {}
};

inline Enclosure enclosure_of(const Interval& a) {
  return {mpfr_get_d(&a.backend().data()->left, MPFR_RNDD),
          mpfr_get_d(&a.backend().data()->right, MPFR_RNDU)};
}

inline bool is_positive(const Interval& a) { return lower(a) > 0; }
inline bool is_zero(const Interval& a) { return lower(a) == 0 && upper(a) == 0; }

/// Boost's own pow takes a base that merely contains zero for zero.
inline Interval interval_power(const Interval& base, const Interval& exponent) {
  if (is_zero(exponent)) return 1;
  if (is_zero(base)) return 0;
  if (!is_positive(base)) throw Undecided();
  return exp(exponent * log(base));
}

struct IntervalAlgebra : reference::ExactAlgebra<Interval> {
  /// The coefficients of step t are to hold for every later step too.
  bool onwards = false;

  static Interval power(const Interval& s, const Interval& e) { return interval_power(s, e); }
  [[nodiscard]] Interval correction(const Interval& beta, std::int64_t t, int offset) const {
    const Interval now = 1 - interval_power(beta, step_count(t, offset));
    return onwards ? hull(now, Interval(1)) : now;
  }
};

struct IntervalOps : reference::ExactOps<Interval> {
  static Interval max(const Interval& a, const Interval& b) {
    return {std::max(lower(a), lower(b)), std::max(upper(a), upper(b))};
  }
  static Interval clamp(const Interval& x, const Interval& low, const Interval& high) {
    return -max(-max(x, low), -high);
  }
  static Interval root(const Interval& a) { return sqrt(max(a, 0)); }
  static Interval power(const Interval& a, const Interval& e) { return interval_power(a, e); }
  static Interval ratio(const Interval& factor, const Interval& n, const Interval& h) {
    if (!is_positive(h)) throw Undecided();
    return factor * n / h;
  }
  static Interval sign(const Interval& a) {
    if (!is_positive(a) && !is_positive(-a)) throw Undecided();
    return is_positive(a) ? 1 : -1;
  }
  static Interval if_less(const Interval& a, const Interval& b, const Interval& yes,
                          const Interval& no) {
    if (upper(a) < lower(b)) return yes;
    if (lower(a) >= upper(b)) return no;
    throw Undecided();
  }
  static bool is_true(const Interval& condition) { return is_positive(condition); }
  static void require_a_root(const Interval& a) {
    if (upper(a) < 0) throw Undecided();
  }
  static Interval raise(const Interval& a, const Interval& e) { return interval_power(a, e); }
};

using IntervalStep = CoordinateStep<IntervalAlgebra, IntervalOps, Interval>;

}  // namespace truestep::properties
