#include "truestep/properties/conjectures/sure.h"

#include <gmp.h>
#include <mpfi.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace truestep::properties::conjectures {
namespace {

thread_local int working_bits = 256;
/// A number beyond 2 to this power is given up, since its cosine or exponential would take too
/// long.
constexpr mpfr_exp_t kLargestExponent = 1 << 14;

}  // namespace

struct Sure::Body {
  /// A fraction, which is 0, or else an interval.
  explicit Body(bool as_a_fraction) : is_exact(as_a_fraction) {
    if (is_exact) mpq_init(&fraction);
  }
  ~Body() {
    if (is_exact) mpq_clear(&fraction);
    if (enclosure_) mpfi_clear(&*enclosure_);
  }
  Body(const Body&) = delete;
  Body& operator=(const Body&) = delete;

  /// A fraction's is made when it is first needed.
  mpfi_ptr interval() const {
    if (!enclosure_) {
      mpfi_init2(&enclosure_.emplace(), working_bits);
      if (is_exact) mpfi_set_q(&*enclosure_, &fraction);
    }
    return &*enclosure_;
  }
  [[nodiscard]] bool is_whole() const {
    return is_exact && mpz_cmp_ui(mpq_denref(&fraction), 1) == 0;
  }
  [[nodiscard]] bool is_one() const { return is_exact && mpq_cmp_ui(&fraction, 1, 1) == 0; }

  bool is_exact;
  __mpq_struct fraction{};

 private:
  mutable std::optional<__mpfi_struct> enclosure_;
};

namespace {

std::shared_ptr<Sure::Body> new_fraction() { return std::make_shared<Sure::Body>(true); }
std::shared_ptr<Sure::Body> new_interval() { return std::make_shared<Sure::Body>(false); }

std::shared_ptr<Sure::Body> from_binary(double value) {
  if (!std::isfinite(value)) return nullptr;
  auto body = new_fraction();
  mpq_set_d(&body->fraction, value);
  return body;
}

std::shared_ptr<Sure::Body> from_decimal(const std::string& text) {
  const std::size_t e = text.find_first_of("eE");
  std::string digits = text.substr(0, e);
  long exponent = e == std::string::npos ? 0 : std::stol(text.substr(e + 1));
  if (const std::size_t point = digits.find('.'); point != std::string::npos)
    exponent -= std::ssize(digits.erase(point, 1)) - static_cast<long>(point);
  auto body = new_fraction();
  mpz_ptr top = mpq_numref(&body->fraction), bottom = mpq_denref(&body->fraction);
  mpz_set_str(top, digits.c_str(), 10);
  mpz_ui_pow_ui(bottom, 10, std::abs(exponent));
  if (exponent > 0) {
    mpz_mul(top, top, bottom);
    mpz_set_ui(bottom, 1);
  }
  mpq_canonicalize(&body->fraction);
  return body;
}

mpfr_exp_t exponent_of(mpfi_srcptr range) {
  const auto of = [](mpfr_srcptr end) {
    return mpfr_zero_p(end) != 0 ? mpfr_get_emin() : mpfr_get_exp(end);
  };
  return std::max(of(&range->left), of(&range->right));
}

}  // namespace

Sure::Precision::Precision(int bits) : saved_(std::exchange(working_bits, bits)) {}
Sure::Precision::~Precision() { working_bits = saved_; }

Sure::Sure(std::shared_ptr<Body> body) {
  if (!body) return;
  if (body->is_exact && std::max(mpz_sizeinbase(mpq_numref(&body->fraction), 2),
                                 mpz_sizeinbase(mpq_denref(&body->fraction), 2)) >
                            2 * static_cast<std::size_t>(working_bits)) {
    auto shorter = new_interval();
    mpfi_set_q(shorter->interval(), &body->fraction);
    body = std::move(shorter);
  }
  if (body->is_exact ||
      (mpfi_bounded_p(body->interval()) != 0 && exponent_of(body->interval()) <= kLargestExponent))
    body_ = std::move(body);
}

Sure::Sure(double value)
    : Sure(std::abs(value) < 0x1p53 && value == std::floor(value)
               ? from_binary(value)
               : from_decimal(Number::binary(value).text())) {}

Sure::Sure(const Number& number)
    : Sure(number.is_decimal() && number.value() != 0 ? from_decimal(number.text())
                                                      : from_binary(number.value())) {}

bool Sure::is_zero() const { return body_ && body_->is_exact && mpq_sgn(&body_->fraction) == 0; }

double Sure::value() const { return body_ ? mpfr_get_d(&body_->interval()->left, MPFR_RNDN) : NAN; }

template <class OnFractions, class OnIntervals>
Sure Sure::combined(const Sure& a, const Sure& b, OnFractions exact, OnIntervals enclosed) {
  if (!a.body_ || !b.body_) return {};
  auto result = std::make_shared<Body>(a.body_->is_exact && b.body_->is_exact);
  if (result->is_exact) {
    exact(&result->fraction, &a.body_->fraction, &b.body_->fraction);
  } else {
    enclosed(result->interval(), a.body_->interval(), b.body_->interval());
  }
  return Sure(std::move(result));
}

// An operation that changes nothing returns the same body, so that x - old(x) can be exactly 0.
Sure operator-(const Sure& a) { return Sure(0.0) - a; }

Sure operator+(const Sure& a, const Sure& b) {
  return a.is_zero() ? b : b.is_zero() ? a : Sure::combined(a, b, mpq_add, mpfi_add);
}

Sure operator-(const Sure& a, const Sure& b) {
  if (a.body_ && a.body_ == b.body_) return Sure(0.0);
  return b.is_zero() ? a : Sure::combined(a, b, mpq_sub, mpfi_sub);
}

Sure operator*(const Sure& a, const Sure& b) {
  if (!a.body_ || !b.body_) return {};
  if (a.is_zero() || b.body_->is_one()) return a;
  if (b.is_zero() || a.body_->is_one()) return b;
  if (a.body_ != b.body_ || a.body_->is_exact) return Sure::combined(a, b, mpq_mul, mpfi_mul);
  auto square = new_interval();
  mpfi_sqr(square->interval(), a.body_->interval());
  return Sure(std::move(square));
}

Sure operator/(const Sure& a, const Sure& b) {
  if (!b.body_ || b.is_zero() || (!b.body_->is_exact && mpfi_has_zero(b.body_->interval()) != 0))
    return {};
  if (a.body_ == b.body_) return Sure(1.0);
  return a.is_zero() ? a : Sure::combined(a, b, mpq_div, mpfi_div);
}

Sure root(const Sure& a) {
  if (!a.body_ || mpfr_sgn(&a.body_->interval()->left) < 0) return {};
  mpz_srcptr top = mpq_numref(&a.body_->fraction), bottom = mpq_denref(&a.body_->fraction);
  auto result = std::make_shared<Sure::Body>(a.body_->is_exact && mpz_perfect_square_p(top) != 0 &&
                                             mpz_perfect_square_p(bottom) != 0);
  if (result->is_exact) {
    mpz_sqrt(mpq_numref(&result->fraction), top);
    mpz_sqrt(mpq_denref(&result->fraction), bottom);
  } else {
    mpfi_sqrt(result->interval(), a.body_->interval());
  }
  return Sure(std::move(result));
}

Sure raised(const Sure& a, const Sure& b) {
  using formula::Operator;
  if (!a.body_ || !b.body_) return {};
  if (!b.body_->is_whole() || std::abs(b.value()) > 0x1p40) {
    if (a.is_zero()) return order_of(b, a) == Order::greater ? a : Sure();
    return function_of(Operator::exp, b * function_of(Operator::log, a));
  }
  Sure result(1.0), square = a;
  for (auto left = static_cast<std::uint64_t>(std::abs(b.value())); left > 0; left /= 2) {
    if (left % 2 == 1) result = result * square;
    if (left > 1) square = square * square;
  }
  return b.value() < 0 ? Sure(1.0) / result : result;
}

Sure larger(const Sure& a, const Sure& b) {
  if (!a.body_ || !b.body_) return {};
  const Order order = order_of(a, b);
  if (order <= Order::greater) return order == Order::less ? b : a;
  auto result = new_interval();
  mpfi_srcptr first = a.body_->interval(), second = b.body_->interval();
  mpfr_max(&result->interval()->left, &first->left, &second->left, MPFR_RNDD);
  mpfr_max(&result->interval()->right, &first->right, &second->right, MPFR_RNDU);
  return Sure(std::move(result));
}

Sure modulo(const Sure& a, const Sure& b) {
  if (b.is_zero()) return a;
  const Sure ratio = a / b;
  if (!ratio.body_ || !ratio.body_->is_exact) return {};
  auto whole = new_fraction();
  mpz_fdiv_q(mpq_numref(&whole->fraction), mpq_numref(&ratio.body_->fraction),
             mpq_denref(&ratio.body_->fraction));
  return a - b * Sure(std::move(whole));
}

Sure function_of(formula::Operator op, const Sure& a) {
  using formula::Operator;
  if (!a.body_) return {};
  if (op == Operator::log ? a.body_->is_one() : a.is_zero())
    return Sure(op == Operator::log ? 0.0 : 1.0);
  if (op == Operator::log && mpfi_is_strictly_pos(a.body_->interval()) == 0) return {};
  auto result = new_interval();
  (op == Operator::exp   ? mpfi_exp
   : op == Operator::log ? mpfi_log
                         : mpfi_cos)(result->interval(), a.body_->interval());
  return Sure(std::move(result));
}

Order order_of(const Sure& a, const Sure& b) {
  if (!a.body_ || !b.body_) return Order::unknown;
  if (a.body_ == b.body_) return Order::equal;
  if (a.body_->is_exact && b.body_->is_exact) {
    const int sign = mpq_cmp(&a.body_->fraction, &b.body_->fraction);
    return sign == 0 ? Order::equal : sign < 0 ? Order::less : Order::greater;
  }
  mpfi_srcptr first = a.body_->interval(), second = b.body_->interval();
  if (mpfr_less_p(&first->right, &second->left) != 0) return Order::less;
  if (mpfr_less_p(&second->right, &first->left) != 0) return Order::greater;
  const Sure::Body gap(false);
  mpfi_sub(gap.interval(), first, second);
  const mpfr_exp_t scale = std::max({exponent_of(first), exponent_of(second), mpfr_exp_t{0}});
  return exponent_of(gap.interval()) < scale - working_bits / 2 ? Order::tied : Order::unknown;
}

}  // namespace truestep::properties::conjectures
