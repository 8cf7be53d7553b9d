#pragma once

// Digits are believed once runs at two precisions agree on them.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "truestep/reference/real.h"

namespace truestep::reference {

inline constexpr unsigned kGuardDigits = 10;
// Cancellation can make a small number look like zero, so zero is believed only from here on.
inline constexpr unsigned kDigitsToTrustZero = 200;
inline constexpr unsigned kDigitsToGiveUp = 20000;

inline Real ten_to(std::int64_t exponent) { return pow(Real(10), exponent); }

/// Enough digits for the coarser run to tell each decimal from its neighbours.
inline unsigned longest_decimal(std::span<const Number> numbers) {
  std::size_t longest = 0;
  for (const Number& number : numbers) {
    if (number.is_decimal()) longest = std::max(longest, number.text().size());
  }
  return static_cast<unsigned>(longest);
}

/// Compares a run at `digits` with one at twice as many.
class Comparison {
 public:
  Comparison(unsigned wanted, unsigned digits) : wanted_(wanted), digits_(digits) {}

  /// The number as text, if the two runs settle it.
  std::optional<std::string> settle(const Real& coarse, const Real& fine) {
    if (fine != 0 && abs(fine - coarse) <= abs(fine) * ten_to(-(wanted_ + kGuardDigits))) {
      return fine.str(wanted_);
    }
    // What is left of an exact zero is rounding error, which shrinks with the precision.
    const Real shrinkage = ten_to(2 * std::int64_t{kGuardDigits} - digits_);
    const Real error = coarse == 0 ? shrinkage : abs(coarse);
    if (digits_ < kDigitsToTrustZero || error > ten_to(-digits_ / 2)) return std::nullopt;
    if (abs(fine) > error * shrinkage) return std::nullopt;
    zero_exponent_ = -digits_;
    return "0";
  }

  [[nodiscard]] std::optional<std::int64_t> zero_exponent() const { return zero_exponent_; }

 private:
  std::int64_t wanted_;
  std::int64_t digits_;
  std::optional<std::int64_t> zero_exponent_;
};

}  // namespace truestep::reference
