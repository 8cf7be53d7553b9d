#pragma once

// The search's arithmetic: a double with an estimate of its error, so that the search does not
// climb on rounding. It only proposes cases, and nothing that is reported rests on it.

#include <algorithm>
#include <cmath>

#include "truestep/properties/conjectures/order.h"
#include "truestep/rules/formula/graph.h"

namespace truestep::properties::conjectures {

class Rough {
 public:
  /// A tie within a step is taken for equality.
  static constexpr bool kGuesses = true;

  /// Undefined.
  Rough() = default;
  /// The shortest decimal that reads as this double.
  explicit Rough(double value)
      : value_(value), error_(is_short(value) ? 0 : kUnit * std::abs(value)) {}
  explicit Rough(const Number& number) : Rough(number.value()) {}

  [[nodiscard]] bool is_defined() const { return std::isfinite(value_ + error_); }
  [[nodiscard]] bool is_zero() const { return value_ == 0 && error_ == 0; }
  [[nodiscard]] double value() const { return value_; }
  [[nodiscard]] double error() const { return error_; }

  friend Rough operator-(Rough a) { return {-a.value_, a.error_}; }
  friend Rough operator-(Rough a, Rough b) { return a + -b; }
  friend Rough operator+(Rough a, Rough b) {
    const double sum = a.value_ + b.value_, part = sum - a.value_;
    const double lost = (a.value_ - (sum - part)) + (b.value_ - part);  // Knuth's two-sum
    return {sum, a.error_ + b.error_ + std::abs(lost)};
  }
  friend Rough operator*(Rough a, Rough b) {
    const double product = a.value_ * b.value_;
    if (std::abs(product) < kTiny && a.value_ != 0 && b.value_ != 0) return {0, kTiny};
    const double inherited =
        std::abs(a.value_) * b.error_ + (std::abs(b.value_) + b.error_) * a.error_;
    if (inherited == 0) return {product, std::abs(std::fma(a.value_, b.value_, -product))};
    return {product, std::max(kTiny, inherited + kUnit * std::abs(product))};
  }
  friend Rough operator/(Rough a, Rough b) {
    const double least = std::abs(b.value_) - b.error_, ratio = a.value_ / b.value_;
    if (!(least > 0)) return {};
    return {ratio, (a.error_ + std::abs(ratio) * b.error_) / least + kUnit * std::abs(ratio)};
  }

  friend Rough root(Rough a) {
    const double result = std::sqrt(a.value_);
    return {result, result > 0 ? a.error_ / result + kUnit * result : std::sqrt(a.error_)};
  }
  friend Rough raised(Rough a, Rough b) {
    if (!a.is_defined() || !b.is_defined()) return {};
    const double result = std::pow(a.value_, b.value_);
    if (a.value_ == 0) return {result, b.value_ == 0 ? 0 : std::pow(a.error_, b.value_)};
    if (std::abs(result) < kTiny) return {0, kTiny};
    const double by_exponent = b.error_ == 0 ? 0 : b.error_ * std::log(std::abs(a.value_));
    return {result, std::abs(result) * (std::abs(b.value_ * a.error_ / a.value_) +
                                        std::abs(by_exponent) + 2 * kUnit)};
  }
  friend Rough larger(Rough a, Rough b) {
    if (!a.is_defined() || !b.is_defined()) return {};
    const Rough& chosen = a.value_ < b.value_ ? b : a;
    const bool is_clear = std::abs(a.value_ - b.value_) > a.error_ + b.error_;
    return is_clear ? chosen : Rough(chosen.value_, std::max(a.error_, b.error_));
  }
  friend Rough modulo(Rough a, Rough b) {
    return {formula::computed(formula::Operator::mod, a.value_, b.value_, 0), a.error_};
  }
  /// exp, log or cos.
  friend Rough function_of(formula::Operator op, Rough a) {
    const double result = formula::computed(op, a.value_, 0, 0);
    const double slope = op == formula::Operator::exp   ? result
                         : op == formula::Operator::log ? 1 / a.value_
                                                        : 1;
    return {result, slope * a.error_ + 2 * kUnit * std::abs(result)};
  }

  friend Order order_of(Rough a, Rough b) {
    if (!a.is_defined() || !b.is_defined()) return Order::unknown;
    const double gap = a.value_ - b.value_, error = a.error_ + b.error_;
    if (std::abs(gap) <= 2 * error) return error == 0 ? Order::equal : Order::tied;
    return gap < 0 ? Order::less : Order::greater;
  }

 private:
  static constexpr double kUnit = 0x1p-53;
  /// Less than this is kept as error alone, since subnormal doubles are slow.
  static constexpr double kTiny = 1e-280;

  Rough(double value, double error) : value_(value), error_(error) {}

  static bool is_short(double value) {
    return std::abs(value) < 0x1p30 &&
           static_cast<double>(static_cast<std::int64_t>(value * 256)) == value * 256;
  }

  double value_ = NAN, error_ = 0;
};

}  // namespace truestep::properties::conjectures
