#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truestep::io {

struct CsvColumn {
  std::string name;  ///< in lower case
  std::vector<double> values;
  /// The most significant digits in any cell, and in any cell that is not exactly a float32.
  int digits = 0;
  int digits_beyond_float32 = 0;
};

/// Columns of numbers under a header. Unnamed columns, such as a data frame's index, are dropped.
struct CsvTable {
  std::vector<CsvColumn> columns;
  std::vector<std::size_t> lines;  ///< where each row stands in the file
};

/// Takes commas, semicolons or tabs, quoted cells, a byte-order mark, blank lines and # comments.
CsvTable parse_csv(std::string_view text);

}  // namespace truestep::io
