#pragma once

// The primitives with their mathematical meaning, in the scalar type S.

#include <cmath>

#include "truestep/program/interpreter.h"
#include "truestep/reference/real.h"

namespace truestep::reference {

template <class S>
struct ExactAlgebra {
  static S one() { return S(1); }
  static S constant(const Number& number) { return to_scalar<S>(number); }
  static S setting(Setting /*name*/, const Number& number) { return to_scalar<S>(number); }
  static S step_count(std::int64_t t, int offset) { return static_cast<S>(t + offset); }
  static S whole(std::int64_t number) { return static_cast<S>(number); }
  static S adopt(const S& s) { return s; }

  static S plus(const S& a, const S& b) { return a + b; }
  static S complement(const S& s) { return 1 - s; }
  static S times(const S& a, const S& b) { return a * b; }
  static S over(const S& a, const S& b) { return a / b; }
  static S root(const S& s) { return sqrt(s); }
  static S power(const S& s, const S& exponent) { return pow(s, exponent); }
  static S correction(const S& beta, std::int64_t t, int offset) {
    return 1 - pow(beta, step_count(t, offset));
  }
  static S cancelling(const S& /*factor*/) { return S(1); }

  static S addend(const S& s, const S& /*folded*/) { return s; }
  static S weight(const S& beta) { return beta; }
  static S factor(const S& s) { return s; }
  static S ratio_factor(const S& s) { return s; }
  static S product_factor(const S& s, program::Roundings /*roundings*/) { return s; }
};

template <class S>
struct ExactOps {
  static S keep(const S& a) { return a; }
  static S store_param(const S& x) { return x; }
  static S spread(const S& scalar) { return scalar; }
  static S rounded(const S& a) { return a; }

  static S negate(const S& a) { return -a; }
  static S add(const S& a, const S& b) { return a + b; }
  static S mix(const S& a, const S& b) { return a + b; }
  static S add_norm(const S& v, const S& norm2) { return v + norm2; }
  static S scale(const S& factor, const S& a) { return factor * a; }
  static S square(const S& a) { return a * a; }
  static S ema(const S& beta, const S& s, const S& z) { return beta * s + (1 - beta) * z; }
  static S max(const S& a, const S& b) { return a < b ? b : a; }
  // A centered variance of exactly zero can come out below zero at a finite precision.
  static S root(const S& a) { return a < 0 ? S(0) : sqrt(a); }
  static S power(const S& a, const S& gamma) { return pow(a, gamma); }
  static S clamp(const S& x, const S& low, const S& high) { return high < x ? high : max(x, low); }

  static S ratio(const S& factor, const S& n, const S& h) {
    if (h != 0) return factor * n / h;
    if (n != 0)
      throw program::Undefined("the rule divides a non-zero step by zero; set eps above 0");
    return S(0);  // a coordinate that has seen only zeros stays put
  }

  static S sign(const S& a) {
    if (a != 0) return S(a < 0 ? -1 : 1);
    return S(0);
  }

  static S begin_sum(const S& first) { return first; }
  static S subtract(const S& sum, const S& term) { return sum - term; }
  static S subtract_decay(const S& sum, const S& term) { return sum - term; }
  static S end_sum(const S& sum) { return sum; }

  static S if_less(const S& a, const S& b, const S& yes, const S& no) { return a < b ? yes : no; }
  static bool is_true(const S& condition) { return condition != 0; }
  static void require_a_root(const S& a) {
    if (a < 0) throw program::Undefined("the rule takes the root of a negative number");
  }
  static S exponential(const S& a) { return exp(a); }
  static S cosine(const S& a) { return cos(a); }
  static S logarithm(const S& a) {
    if (a <= 0)
      throw program::Undefined("the rule takes the logarithm of a number that is not positive");
    return log(a);
  }
  static S raise(const S& a, const S& exponent) {
    if ((a < 0 && floor(exponent) != exponent) || (a == 0 && exponent < 0))
      throw program::Undefined("the rule takes a power that is not defined");
    return pow(a, exponent);
  }
};

}  // namespace truestep::reference
