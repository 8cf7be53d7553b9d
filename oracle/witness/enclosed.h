#pragma once

// A stand-in for `double` that has no rounding error: an MPFI interval around the exact result.

#include <array>
#include <concepts>
#include <cstdint>
#include <limits>
#include <stdexcept>

namespace truestep::oracle {

/// Two enclosures overlap, so that a comparison has no answer.
class UndecidedComparison : public std::runtime_error {
 public:
  UndecidedComparison() : std::runtime_error("a comparison is too close for MPFI to decide") {}
};

/// A double, which may be NaN or infinite, or a real number between two ends of 256 bits. It owns
/// no memory, since the envelope has constexpr doubles.
class Enclosed {
 public:
  constexpr Enclosed() = default;
  template <class Number>
  requires std::integral<Number> || std::floating_point<Number>
  constexpr Enclosed(Number value) : value_(static_cast<double>(value)) {}  // NOLINT: as a double

  /// The greatest double that is not above it, and the least that is not below.
  [[nodiscard]] double below() const;
  [[nodiscard]] double above() const;
  [[nodiscard]] bool is_a_double() const { return is_a_double_; }
  [[nodiscard]] bool is_nan() const;
  [[nodiscard]] bool is_infinite() const;

 private:
  friend class MpfiInterval;

  /// The parts of an mpfr_t.
  struct End {
    int kind = 0;
    std::int64_t exponent = 0;
    std::array<std::uint64_t, 4> significand{};
  };

  bool is_a_double_ = true;
  double value_ = 0;
  End lo_, hi_;
};

Enclosed operator+(const Enclosed& a, const Enclosed& b);
Enclosed operator-(const Enclosed& a, const Enclosed& b);
Enclosed operator*(const Enclosed& a, const Enclosed& b);
Enclosed operator/(const Enclosed& a, const Enclosed& b);
Enclosed operator-(const Enclosed& a);
inline Enclosed& operator+=(Enclosed& a, const Enclosed& b) { return a = a + b; }
inline Enclosed& operator*=(Enclosed& a, const Enclosed& b) { return a = a * b; }
inline Enclosed& operator/=(Enclosed& a, const Enclosed& b) { return a = a / b; }

/// These throw UndecidedComparison. With a NaN they are false.
bool operator<(const Enclosed& a, const Enclosed& b);
bool operator<=(const Enclosed& a, const Enclosed& b);
inline bool operator>(const Enclosed& a, const Enclosed& b) { return b < a; }
inline bool operator>=(const Enclosed& a, const Enclosed& b) { return b <= a; }
inline bool operator==(const Enclosed& a, const Enclosed& b) { return a <= b && b <= a; }

/// As the C++ library's functions of these names.
namespace exactly {
Enclosed abs(const Enclosed& a);
Enclosed sqrt(const Enclosed& a);
Enclosed exp(const Enclosed& a);
Enclosed log(const Enclosed& a);
Enclosed cos(const Enclosed& a);
Enclosed ceil(const Enclosed& a);
Enclosed max(const Enclosed& a, const Enclosed& b);
Enclosed min(const Enclosed& a, const Enclosed& b);
/// Neither may be negative, and the exponent must be a double.
Enclosed pow(const Enclosed& base, const Enclosed& exponent);

Enclosed nearest_double(const Enclosed& a);
/// The power of two at or below |a|.
Enclosed binade(const Enclosed& a);
}  // namespace exactly

}  // namespace truestep::oracle

/// The envelope allows for its own roundings in units of epsilon. Here there are none.
template <>
struct std::numeric_limits<truestep::oracle::Enclosed> : std::numeric_limits<double> {
  static constexpr double epsilon() { return 0; }
};
