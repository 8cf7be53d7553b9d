#include "truestep/properties/refutation/germ.h"

#include <cmath>

namespace truestep::properties {
namespace {

/// s^order, for a negative order.
const Interval& fading() {
  static const Interval zero_to_one(0.0, 1.0);
  return zero_to_one;
}

bool is_nan(Enclosure ends) { return std::isnan(ends.lo) || std::isnan(ends.hi); }

/// MPFI takes 0 times NaN for 0.
Interval product_of(const Interval& a, const Interval& b) {
  const bool is_lost = mpfi_nan_p(a.backend().data()) != 0 || mpfi_nan_p(b.backend().data()) != 0;
  return is_lost ? Interval(NAN) : a * b;
}

}  // namespace

Germ::Germ(Interval fixed, const Interval& rate, double order) : fixed_(std::move(fixed)) {
  add(rate, order);
}

void Germ::add(const Interval& rate, const Interval& order) {
  const auto [lo, hi] = enclosure_of(order);
  add(lo == hi ? rate : product_of(rate, fading()), hi);
}

void Germ::add(const Interval& rate, double order) {
  if (order == 0 || is_nan(enclosure_of(rate))) {
    fixed_ += rate;
  } else if (is_zero(rate)) {
    return;
  } else if (!term_) {
    term_ = {rate, order};
  } else if (order == term_->order) {
    term_->rate += rate;
  } else if (order < term_->order) {
    term_->rate += rate * fading();
  } else {
    term_ = {rate + term_->rate * fading(), order};
  }
}

std::optional<Germ::Term> Germ::monomial() const {
  if (term_ && term_->order > 0)
    return Term{term_->rate + product_of(fixed_, fading()), term_->order};
  return is_zero(fixed_) ? term_ : std::nullopt;
}

Interval Germ::range() const {
  if (!term_) return fixed_;
  return fixed_ + term_->rate * (term_->order < 0 ? fading() : Interval(1.0, HUGE_VAL));
}

Germ operator+(const Germ& a, const Germ& b) {
  Germ sum(a.fixed_ + b.fixed_);
  sum.term_ = a.term_;
  if (b.term_) sum.add(b.term_->rate, b.term_->order);
  return sum;
}

Germ operator-(const Germ& a) {
  Germ negated(-a.fixed_);
  if (a.term_) negated.term_ = {-a.term_->rate, a.term_->order};
  return negated;
}

Germ operator*(const Germ& a, const Germ& b) {
  Germ product(product_of(a.fixed_, b.fixed_));
  if (a.term_) product.add(product_of(a.term_->rate, b.fixed_), a.term_->order);
  if (b.term_) product.add(product_of(b.term_->rate, a.fixed_), b.term_->order);
  if (a.term_ && b.term_)
    product.add(a.term_->rate * b.term_->rate, Interval(a.term_->order) + b.term_->order);
  return product;
}

Germ GermMath::divide(const Germ& a, const Germ& b) {
  const std::optional<Germ::Term> term = b.monomial();
  const Interval divisor = term ? term->rate : b.range();
  const auto [lo, hi] = enclosure_of(divisor);
  if (!(lo > 0 || hi < 0)) return Germ::undefined();
  return a * (term ? Germ(0, 1 / divisor, -term->order) : Germ(1 / divisor));
}

Germ GermMath::sqrt(const Germ& a) {
  const std::optional<Germ::Term> term = a.monomial();
  const Interval radicand = term ? term->rate : a.range();
  if (!(enclosure_of(radicand).lo >= 0)) return Germ::undefined();
  const Interval root = boost::multiprecision::sqrt(radicand);
  return term ? Germ(0, root, term->order / 2) : Germ(root);
}

Germ GermMath::max(const Germ& a, const Germ& b) {
  const Enclosure first = a.ends(), second = b.ends();
  if (is_nan(first) || is_nan(second)) return Germ::undefined();
  if (first.lo >= second.hi) return a;
  return second.lo >= first.hi ? b : Germ(IntervalOps::max(a.range(), b.range()));
}

Germ GermMath::exp(const Germ& a) { return Germ(boost::multiprecision::exp(a.range())); }

Germ GermMath::log(const Germ& a) {
  return a.ends().lo > 0 ? Germ(boost::multiprecision::log(a.range())) : Germ::undefined();
}

Germ GermMath::cos(const Germ& a) {
  const auto [lo, hi] = a.ends();
  if (std::isfinite(hi - lo)) return Germ(boost::multiprecision::cos(a.range()));
  return is_nan({lo, hi}) ? Germ::undefined() : Germ(Enclosure{-1, 1});
}

Germ GermMath::power(const Germ& base, const Germ& exponent) const {
  const Enclosure b = base.ends(), e = exponent.ends();
  if (b.lo == 0 && b.hi == 0 && e.lo > 0) return Germ(0.0);
  if (const auto term = base.monomial(); term && e.lo == e.hi && is_positive(term->rate)) {
    Germ raised;
    raised.add(interval_power(term->rate, e.lo), Interval(term->order) * e.lo);
    return raised;
  }
  if (!(b.lo > 0) || is_nan(e)) return Germ::undefined();
  const Germ logarithm = exponent * log(base);
  // exp(-d s) <= exp(-d) s^-4, once d >= 4.
  const std::optional<Germ::Term> term = logarithm.monomial();
  if (follows_decay && term && term->order >= 1 && enclosure_of(term->rate).hi <= -4)
    return {0, boost::multiprecision::exp(term->rate) * fading(), -4};
  return exp(logarithm);
}

Germ GermMath::if_less(const Germ& a, const Germ& b, const Germ& yes, const Germ& no) {
  const Enclosure left = a.ends(), right = b.ends();
  if (left.hi < right.lo) return yes;
  if (left.lo >= right.hi) return no;
  const bool is_lost = is_nan(left) || is_nan(right) || is_nan(yes.ends()) || is_nan(no.ends());
  return is_lost ? Germ::undefined() : Germ(hull(yes.range(), no.range()));
}

}  // namespace truestep::properties
