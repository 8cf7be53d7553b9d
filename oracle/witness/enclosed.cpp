#include "truestep/oracle/witness/enclosed.h"

#include <mpfi.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

namespace truestep::oracle {

/// An Enclosed as MPFI reads it. MPFR may change its ends in place.
class MpfiInterval {
 public:
  explicit MpfiInterval(const Enclosed& a) : lo_(a.lo_), hi_(a.hi_) {
    mpfr_custom_init_set(lo(), lo_.kind, lo_.exponent, kPrecision, lo_.significand.data());
    mpfr_custom_init_set(hi(), hi_.kind, hi_.exponent, kPrecision, hi_.significand.data());
    if (!a.is_a_double_) return;
    mpfr_set_d(lo(), a.value_ + 0.0, MPFR_RNDN);
    mpfr_set(hi(), lo(), MPFR_RNDN);
    if (a.value_ == 0) mpfr_set_zero(hi(), -1);  // as MPFI keeps it
  }
  MpfiInterval(const MpfiInterval&) = delete;
  MpfiInterval& operator=(const MpfiInterval&) = delete;

  mpfi_t all{};
  mpfr_ptr lo() { return &all->left; }
  mpfr_ptr hi() { return &all->right; }

  /// This thread's place for a result, whose memory is MPFI's own.
  static mpfi_ptr result() {
    struct Owned {
      Owned() { mpfi_init2(value, kPrecision); }
      ~Owned() { mpfi_clear(value); }
      mpfi_t value{};
    };
    thread_local Owned owned;
    return owned.value;
  }

  static Enclosed packed(mpfi_srcptr interval) {
    if (mpfi_nan_p(interval) != 0) return NAN;
    if (mpfr_equal_p(&interval->left, &interval->right) != 0) {
      const double nearest = mpfr_get_d(&interval->left, MPFR_RNDN);
      if (mpfr_cmp_d(&interval->left, nearest) == 0) return nearest + 0.0;
    }
    Enclosed a;
    a.is_a_double_ = false;
    pack(&interval->left, a.lo_);
    pack(&interval->right, a.hi_);
    return a;
  }

 private:
  static constexpr mpfr_prec_t kPrecision = 8 * sizeof(Enclosed::End::significand);

  static void pack(mpfr_srcptr from, Enclosed::End& end) {
    end.kind = mpfr_custom_get_kind(from);
    if (mpfr_regular_p(from) == 0) return;
    end.exponent = mpfr_custom_get_exp(from);
    std::memcpy(end.significand.data(), mpfr_custom_get_significand(from), sizeof end.significand);
  }

  Enclosed::End lo_, hi_;
};

namespace {

bool is_finite(const Enclosed& a) { return !a.is_nan() && !a.is_infinite(); }

/// Beside an infinity or a NaN, or over zero, only the sign of a finite number matters.
double sign_if_finite(const Enclosed& a) {
  return !is_finite(a) ? a.below() : a < 0 ? -1 : a > 0 ? 1 : 0;
}

template <class OnDoubles>
Enclosed apply(int (*exact)(mpfi_ptr, mpfi_srcptr, mpfi_srcptr), OnDoubles on_doubles,
               const Enclosed& a, const Enclosed& b) {
  if (a.is_nan() || b.is_nan()) return NAN;
  if (a.is_infinite() || b.is_infinite()) return on_doubles(sign_if_finite(a), sign_if_finite(b));
  exact(MpfiInterval::result(), MpfiInterval(a).all, MpfiInterval(b).all);
  return MpfiInterval::packed(MpfiInterval::result());
}

Enclosed apply(int (*exact)(mpfi_ptr, mpfi_srcptr), const Enclosed& a) {
  exact(MpfiInterval::result(), MpfiInterval(a).all);
  return MpfiInterval::packed(MpfiInterval::result());
}

/// For a function that never falls. It changes an end in place, and rounds as it is told.
template <class Function>
Enclosed on_each_end(const Enclosed& a, Function rising) {
  MpfiInterval ends(a);
  rising(ends.lo(), MPFR_RNDD);
  rising(ends.hi(), MPFR_RNDU);
  return MpfiInterval::packed(ends.all);
}

/// Whether `holds` of the sign of a - b, if that is the same throughout the enclosures.
template <class Order>
bool compare(const Enclosed& a, const Enclosed& b, Order holds) {
  if (a.is_a_double() && b.is_a_double()) return holds(a.below(), b.below());
  if (a.is_nan() || b.is_nan()) return false;
  MpfiInterval left(a), right(b);
  if (holds(mpfr_cmp(left.hi(), right.lo()), 0)) return true;
  if (!holds(mpfr_cmp(left.lo(), right.hi()), 0)) return false;
  throw UndecidedComparison();
}

}  // namespace

bool Enclosed::is_nan() const { return is_a_double_ && std::isnan(value_); }
bool Enclosed::is_infinite() const { return is_a_double_ && std::isinf(value_); }

double Enclosed::below() const {
  return is_a_double_ ? value_ : mpfr_get_d(MpfiInterval(*this).lo(), MPFR_RNDD);
}
double Enclosed::above() const {
  return is_a_double_ ? value_ : mpfr_get_d(MpfiInterval(*this).hi(), MPFR_RNDU);
}

Enclosed operator+(const Enclosed& a, const Enclosed& b) {
  return apply(mpfi_add, std::plus(), a, b);
}
Enclosed operator-(const Enclosed& a, const Enclosed& b) {
  return apply(mpfi_sub, std::minus(), a, b);
}
Enclosed operator*(const Enclosed& a, const Enclosed& b) {
  return apply(mpfi_mul, std::multiplies(), a, b);
}
Enclosed operator/(const Enclosed& a, const Enclosed& b) {
  return b == 0 ? a * HUGE_VAL : apply(mpfi_div, std::divides(), a, b);
}
Enclosed operator-(const Enclosed& a) {
  return a.is_a_double() ? 0 - a.below() : apply(mpfi_neg, a);
}

bool operator<(const Enclosed& a, const Enclosed& b) { return compare(a, b, std::less()); }
bool operator<=(const Enclosed& a, const Enclosed& b) { return compare(a, b, std::less_equal()); }

namespace exactly {

Enclosed abs(const Enclosed& a) {
  return a.is_a_double() ? std::abs(a.below()) : apply(mpfi_abs, a);
}
Enclosed sqrt(const Enclosed& a) { return a >= 0 ? apply(mpfi_sqrt, a) : NAN; }
Enclosed exp(const Enclosed& a) { return apply(mpfi_exp, a); }
Enclosed log(const Enclosed& a) { return a >= 0 ? apply(mpfi_log, a) : NAN; }
Enclosed cos(const Enclosed& a) { return is_finite(a) ? apply(mpfi_cos, a) : NAN; }

Enclosed ceil(const Enclosed& a) {
  return on_each_end(a, [](mpfr_ptr end, mpfr_rnd_t way) { mpfr_rint_ceil(end, end, way); });
}

Enclosed max(const Enclosed& a, const Enclosed& b) {
  if (a.is_nan() || b.is_nan()) return a;
  if (a.is_a_double() && b.is_a_double()) return std::max(a.below(), b.below());
  MpfiInterval other(b);
  return on_each_end(a, [&](mpfr_ptr end, mpfr_rnd_t way) {
    mpfr_max(end, end, way == MPFR_RNDD ? other.lo() : other.hi(), way);
  });
}

Enclosed min(const Enclosed& a, const Enclosed& b) { return -max(-a, -b); }

Enclosed pow(const Enclosed& base, const Enclosed& exponent) {
  MpfiInterval power(exponent);
  return on_each_end(abs(base),
                     [&](mpfr_ptr end, mpfr_rnd_t way) { mpfr_pow(end, end, power.lo(), way); });
}

Enclosed nearest_double(const Enclosed& a) {
  return on_each_end(
      a, [](mpfr_ptr end, mpfr_rnd_t way) { mpfr_set_d(end, mpfr_get_d(end, MPFR_RNDN), way); });
}

Enclosed binade(const Enclosed& a) {
  return on_each_end(abs(a), [](mpfr_ptr end, mpfr_rnd_t way) {
    if (mpfr_regular_p(end) != 0) mpfr_set_ui_2exp(end, 1, mpfr_get_exp(end) - 1, way);
  });
}

}  // namespace exactly
}  // namespace truestep::oracle
