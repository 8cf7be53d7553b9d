#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "truestep/rules/format.h"

namespace truestep {

/// A setting's value: an exact decimal as the user wrote it, or a binary number from an array.
class Number {
 public:
  Number() = default;

  /// Throws InputError unless `text` is a decimal, or a hexadecimal float, in a double's range.
  static Number decimal(std::string_view text);

  /// `recorded_in` says how coarsely the value may have been rounded when it was written down.
  static Number binary(double value, Format recorded_in = Format::float64);

  /// This number, when the true one may lie `radius` to either side.
  [[nodiscard]] Number within(double radius) const;
  [[nodiscard]] double radius() const { return radius_; }

  /// The nearest double.
  [[nodiscard]] double value() const { return value_; }
  [[nodiscard]] bool is_decimal() const { return !text_.empty(); }
  [[nodiscard]] Format recorded_in() const { return recorded_in_; }
  [[nodiscard]] std::string text() const;

  bool operator==(const Number&) const = default;

 private:
  double value_ = 0;
  double radius_ = 0;
  Format recorded_in_ = Format::float64;
  std::string text_;
};

/// Whether it begins as 0x1.8p-3 does, after any sign.
bool is_hexadecimal(std::string_view text);

/// The nearest double to a decimal, a hexadecimal float, "inf" or "nan"; nothing for other text or
/// beyond the range.
std::optional<double> parse_double(std::string_view text);

}  // namespace truestep
