#pragma once

// Interval arithmetic for all late steps at once. A period begins after step T s, for a fixed T and
// any s >= 1, and a value in it is `fixed + rate s^order`. So steps that all shrink like 1/sqrt t
// can still be added up, and t beta^t is seen to vanish.

#include <optional>

#include "truestep/properties/certificates/intervals.h"

namespace truestep::properties {

class Germ {
 public:
  explicit Germ(double value = 0) : fixed_(value) {}
  explicit Germ(Interval fixed) : fixed_(std::move(fixed)) {}
  explicit Germ(Enclosure ends) : fixed_(ends.lo, ends.hi) {}
  /// fixed + rate s^order
  Germ(Interval fixed, const Interval& rate, double order);
  /// It may have no value. So may all that is computed from it.
  static Germ undefined() { return Germ(NAN); }

  /// Over all s.
  [[nodiscard]] Interval range() const;
  /// Both are NaN if it may be undefined.
  [[nodiscard]] Enclosure ends() const { return enclosure_of(range()); }

  friend Germ operator+(const Germ& a, const Germ& b);
  friend Germ operator-(const Germ& a);
  friend Germ operator-(const Germ& a, const Germ& b) { return a + -b; }
  friend Germ operator*(const Germ& a, const Germ& b);

 private:
  friend struct GermMath;
  struct Term {
    Interval rate;
    double order;  ///< never 0
  };

  void add(const Interval& rate, double order);
  /// An order that is no double is rounded up.
  void add(const Interval& rate, const Interval& order);
  /// The whole value as one term, if it grows or if it vanishes.
  [[nodiscard]] std::optional<Term> monomial() const;

  Interval fixed_;
  std::optional<Term> term_;
};

struct GermMath {
  /// Otherwise beta^t is a plain interval from 0, as it is to Coq.
  bool follows_decay = true;

  static Germ divide(const Germ& a, const Germ& b);
  static Germ sqrt(const Germ& a);
  static Germ max(const Germ& a, const Germ& b);
  static Germ exp(const Germ& a);
  static Germ log(const Germ& a);
  static Germ cos(const Germ& a);
  [[nodiscard]] Germ power(const Germ& base, const Germ& exponent) const;
  static Germ if_less(const Germ& a, const Germ& b, const Germ& yes, const Germ& no);
};

}  // namespace truestep::properties
