#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "truestep/io/text/text_lines.h"

namespace truestep::io {

/// The rows under a trace's header. They are read from the text each time, and never held.
class CsvTable {
 public:
  /// Finds the header, below any titles, and what separates the cells. Throws InputError.
  explicit CsvTable(std::shared_ptr<const Bytes> text);

  /// In lower case, with underscores. A data frame's own index has an empty name.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// How many lines before the first row were neither empty nor a comment nor the header.
  [[nodiscard]] std::size_t titles() const { return titles_; }

  using Cells = std::vector<std::string_view>;
  /// Each row has a cell for each name. Empty rows, comments and repeated headers are skipped.
  void for_each_row(const std::function<void(const Cells&, const Line&)>& visit) const;

 private:
  bool take_header(std::string_view line);
  bool take_first_row(const Line& line);
  [[nodiscard]] bool has_a_cell_for_each(const Cells& cells) const;

  std::shared_ptr<const Bytes> text_;
  std::string header_;
  std::vector<std::string> names_;
  char separator_ = ',';
  std::size_t first_row_ = 0;
  std::size_t titles_ = 0;
};

}  // namespace truestep::io
