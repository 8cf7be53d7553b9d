#pragma once

// The template's primitives with their mathematical meaning, in the scalar type S.

#include <cmath>
#include <numeric>
#include <vector>

#include "truestep/reference/real.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule.h"

namespace truestep::reference {

template <class S>
struct ExactAlgebra {
  using Scalar = S;
  using Factor = S;
  using Weight = S;

  static S one() { return S(1); }
  static S constant(const Number& number) { return to_scalar<S>(number); }
  static S setting(Setting /*name*/, const Number& number) { return to_scalar<S>(number); }
  static S step_count(std::int64_t t, int offset) { return static_cast<S>(t + offset); }
  static S horizon(std::int64_t steps) { return static_cast<S>(steps); }
  static S named(const char* /*name*/, const S& s) { return s; }

  static S plus(const S& a, const S& b) { return a + b; }
  static S complement(const S& s) { return 1 - s; }
  static S times(const S& a, const S& b) { return a * b; }
  static S over(const S& a, const S& b) { return a / b; }
  static S root(const S& s) { return sqrt(s); }
  static S power(const S& s, const S& exponent) { return pow(s, exponent); }
  static S correction(const S& beta, std::int64_t t, int offset) {
    return 1 - pow(beta, step_count(t, offset));
  }
  static S least(const S& a, const S& b) { return a < b ? a : b; }
  static S greatest(const S& a, const S& b) { return a < b ? b : a; }
  static S scalar(const S& element) { return element; }
  static S cancelling(const S& /*factor*/) { return S(1); }

  static S addend(const S& s, const S& /*folded*/) { return s; }
  static S weight(const S& beta) { return beta; }
  static S factor(const S& s) { return s; }
  static S ratio_factor(const S& s) { return s; }
};

template <class S>
struct ExactOps {
  /// The latest h: this element's entry of the metric H.
  S divisor = S(1);

  static S let(const char* /*name*/, const S& a) { return a; }
  S let_divisor(const S& h) { return divisor = h; }
  static S keep(PerSlot<S>& state, Slot slot, const S& a) { return state[slot] = a; }
  static S store_param(const S& x) { return x; }
  static S spread(const S& scalar) { return scalar; }
  static S rounded(const S& a) { return a; }

  static S negate(const S& a) { return -a; }
  static S add(const S& a, const S& b) { return a + b; }
  static S mix(const S& a, const S& b) { return a + b; }
  static S add_norm(const S& v, const S& norm2) { return v + norm2; }
  static S mean(const char* /*over*/, const std::vector<S>& terms) {
    return std::accumulate(terms.begin(), terms.end(), S(0)) / static_cast<S>(terms.size());
  }
  static S square_for_the_mean(const S& d, const S& /*g*/) { return d * d; }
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
    if (n != 0) throw InputError("the rule divides a non-zero step by zero; set eps above 0");
    return S(0);  // a coordinate that has seen only zeros stays put
  }

  static S sign(const S& a, SignOfZero of_zero) {
    if (a != 0) return S(a < 0 ? -1 : 1);
    return S(of_zero == SignOfZero::plus ? 1 : of_zero == SignOfZero::minus ? -1 : 0);
  }

  static S begin_sum(const S& first) { return first; }
  static void subtract(S& sum, const S& term) { sum -= term; }
  static void subtract_decay(S& sum, const S& term) { sum -= term; }
  static S end_sum(const S& sum) { return sum; }
};

}  // namespace truestep::reference
