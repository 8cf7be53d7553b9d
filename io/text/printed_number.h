#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace truestep::io {

/// A number, and how it was written. A digit's place is its power of ten.
struct PrintedNumber {
  double value = 0;
  bool is_decimal = false;  ///< otherwise it is hexadecimal or not finite, and the rest is unset
  bool scientific = false;
  char mark = 0;           ///< '.', ',' or none
  bool groupable = false;  ///< like 1,234: the mark might separate thousands
  int digits = 0;          ///< from the first that is not zero to the last that is written
  int last_place = 0;
  int last_needed_place = 0;  ///< of the last digit that is not zero
};

/// Takes a decimal point or comma, thousands beside the other of them, and hexadecimal floats.
std::optional<PrintedNumber> parse_printed(std::string_view cell);

/// Whether the rest of a file shows that a cell like 1,234 is a decimal.
class DecimalMarks {
 public:
  void see(const PrintedNumber& number, std::string_view cell, std::size_t line);
  /// Throws InputError, naming the cell, if it does not.
  void require_certain() const;

 private:
  struct Mark {
    bool is_decimal = false;
    std::string doubtful;
  };
  Mark comma_, point_;
};

}  // namespace truestep::io
