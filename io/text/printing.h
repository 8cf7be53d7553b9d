#pragma once

// What a column of decimals shows about the numbers that were printed. docs/files.md has the rules.

#include <array>
#include <limits>

#include "truestep/io/text/printed_number.h"
#include "truestep/rules/enum_array.h"
#include "truestep/rules/format.h"

namespace truestep::io {

/// The significant digits that tell all of a format's values apart.
int identifying_digits(Format format);

class Printing {
 public:
  void add(const PrintedNumber& number);

  /// Whether every cell could be a value of the format.
  [[nodiscard]] bool fits(Format format) const { return !misfits_[format]; }
  /// Whether the cells lie too near the format's values for chance, without being them.
  [[nodiscard]] bool lies_near(Format format) const;
  /// Whether float32 would do: it fits, or no cell has more digits than it needs.
  [[nodiscard]] bool is_short() const { return !long_misfit_; }
  /// Whether some cell is not just a value of the format.
  [[nodiscard]] bool strays_from(Format format) const { return strays_[format]; }

  /// Adds what another column shows about the format.
  void merge(const Printing& other);

  /// How far the number that was printed may be from the cell's nearest value of `format`. If that
  /// format is in `doubt`, this also covers a rounding to the format that is named there.
  [[nodiscard]] double radius(const PrintedNumber& number, Format format,
                              std::optional<Format> doubt) const;

 private:
  /// The printer kept at least this many digits, or went down to at least this place.
  struct Cut {
    int digits = 0;
    int place = std::numeric_limits<int>::max();
  };
  template <class Value>
  using PerFormat = EnumArray<Format, Value, kFormats.size()>;

  [[nodiscard]] double last_unit(const PrintedNumber& number, Format format) const;

  Cut plain_, scientific_;  // a spreadsheet cuts the two notations differently
  PerFormat<bool> misfits_, strays_;
  PerFormat<double> log_chance_;
  bool long_misfit_ = false;
};

}  // namespace truestep::io
