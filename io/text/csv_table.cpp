#include "truestep/io/text/csv_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "truestep/io/text/printed_number.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

using Cells = CsvTable::Cells;

constexpr char kBlanks = ' ';  // any run of spaces and tabs
constexpr std::array kSeparators{'\t', ';', ',', kBlanks};
constexpr std::size_t kMostColumns = 256;
constexpr std::size_t kMostTitles = 1000;

std::string_view bare(std::string_view cell) {
  constexpr std::string_view no_break = "\xc2\xa0";
  for (std::size_t size = 0; size != cell.size();) {
    size = cell.size();
    cell = trim(cell);
    if (cell.starts_with(no_break)) cell.remove_prefix(no_break.size());
    if (cell.ends_with(no_break)) cell.remove_suffix(no_break.size());
    if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"')) {
      cell = cell.substr(1, cell.size() - 2);
    }
  }
  return cell;
}

/// Stops one cell past the most that a table may have.
void split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size() && cells.size() <= kMostColumns; ++i) {
    if (i < line.size()) {
      if (line[i] == '"') quoted = !quoted;
      if (quoted || (line[i] != separator && (separator != kBlanks || line[i] != '\t'))) continue;
    }
    if (separator != kBlanks || i > start) cells.push_back(bare(line.substr(start, i - start)));
    start = i + 1;
  }
}

std::string column_name(std::string_view cell) {
  std::string name = lower_case(plain_punctuation(cell));
  std::ranges::replace(name, ' ', '_');
  std::ranges::replace(name, '-', '_');
  return name.starts_with("unnamed:") ? "" : name;
}

bool is_known(std::string_view cell) {
  const std::string name = column_name(cell);
  return name == "step" || name == "case" || name == "index" || name == "param" || name == "grad" ||
         name == "new_param";
}

// A spreadsheet's errors begin as comments do.
bool is_void(std::string_view line) {
  line = trim(line);
  for (const char* error : {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
    if (line.starts_with(error)) return false;
  }
  return line.find_first_not_of(" \t,;\"") == std::string_view::npos || line.starts_with('#');
}

}  // namespace

CsvTable::CsvTable(std::shared_ptr<const Bytes> text) : text_(std::move(text)) {
  for_each_line(*text_, [&](const Line& line) {
    if (take_header(line.text) || is_void(line.text)) return true;
    return (names_.empty() || !take_first_row(line)) && ++titles_ <= kMostTitles;
  });
  if (names_.empty()) {
    throw InputError("it is text, but has no header line like step,index,param,grad,new_param");
  }
  if (first_row_ == 0) throw InputError("there are no rows of numbers under the header");
  if (names_.size() > kMostColumns) {
    throw InputError(
        fmt::format("it has more than {} columns; give each element a row", kMostColumns));
  }
  for (const std::string& name : names_) {
    if (name.empty() || std::ranges::count(names_, name) == 1) continue;
    throw InputError("the column " + quote(name) + " appears twice; rename or delete one");
  }
}

// numpy.savetxt writes the header as a comment, but a comment does not replace a true header.
bool CsvTable::take_header(std::string_view line) {
  const bool is_comment = trim(line).starts_with('#');
  if (is_comment && !names_.empty() && !trim(header_).starts_with('#')) return false;
  Cells cells;
  std::ptrdiff_t most_known = 2;
  for (const char separator : kSeparators) {
    split_cells(is_comment ? trim(line).substr(1) : line, separator, cells);
    const auto known = std::ranges::count_if(cells, is_known);
    if (known <= most_known) continue;
    most_known = known;
    header_ = line;
    separator_ = separator;
    names_.resize(cells.size());
    std::ranges::transform(cells, names_.begin(), column_name);
  }
  return most_known > 2;
}

// The rows may have another separator than the header, since numpy.savetxt takes the two apart.
bool CsvTable::take_first_row(const Line& line) {
  Cells cells;
  for (const char separator : {separator_, '\t', ';', kBlanks, ','}) {
    split_cells(line.text, separator, cells);
    const auto is_number = [](std::string_view cell) { return parse_printed(cell).has_value(); };
    if (std::ranges::count_if(cells, is_number) < (has_a_cell_for_each(cells) ? 1 : 2)) continue;
    first_row_ = line.number;
    // R and pandas may give the rows' labels no cell in the header.
    if (cells.size() == names_.size() + 1 && !has_a_cell_for_each(cells) &&
        (separator == kBlanks || line.text.starts_with('"'))) {
      names_.emplace(names_.begin());
    }
    if (!has_a_cell_for_each(cells)) continue;
    separator_ = separator;
    break;
  }
  return first_row_ != 0;
}

bool CsvTable::has_a_cell_for_each(const Cells& cells) const {
  for (std::size_t i = std::min(cells.size(), names_.size()); i < names_.size(); ++i) {
    if (!names_[i].empty()) return false;
  }
  for (std::size_t i = names_.size(); i < cells.size(); ++i) {
    if (!cells[i].empty()) return false;
  }
  return true;
}

void CsvTable::for_each_row(const std::function<void(const Cells&, const Line&)>& visit) const {
  Cells cells;
  for_each_line(*text_, [&](const Line& line) {
    if (line.number < first_row_ || is_void(line.text) || line.text == header_) return true;
    split_cells(line.text, separator_, cells);
    if (!has_a_cell_for_each(cells)) {
      const bool commas = separator_ == ',' && cells.size() > names_.size();
      throw InputError(
          fmt::format("it has {} cells, but the header has {}; {}", cells.size(), names_.size(),
                      commas ? "numbers with decimal commas need semicolons between them"
                             : "complete or delete the line, or begin it with # if it is no row"));
    }
    cells.resize(names_.size());
    visit(cells, line);
    return true;
  });
}

}  // namespace truestep::io
