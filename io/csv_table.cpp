#include "truestep/io/csv_table.h"

#include <algorithm>
#include <cmath>

#include "truestep/rules/error.h"
#include "truestep/rules/number.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  if (quoted) throw InputError("a quote is not closed");
  for (std::string& cell : cells) cell = std::string(trim(cell));
  return cells;
}

int significant_digits(std::string_view cell) {
  const std::string_view mantissa = cell.substr(0, cell.find_first_of("eE"));
  const auto first = mantissa.find_first_of("123456789");
  if (first == std::string_view::npos) return 0;
  const std::string_view digits =
      mantissa.substr(first, mantissa.find_last_of("123456789") - first + 1);
  return static_cast<int>(digits.size() - std::ranges::count(digits, '.'));
}

void add_cell(CsvColumn& column, const std::string& cell) {
  const std::optional<double> value = parse_double(cell);
  if (!value) {
    const bool comma = cell.find(',') != std::string::npos;
    throw InputError(quote(cell) + " in column " + quote(column.name) + " is not a number" +
                     (comma ? "; write a decimal point, and no thousands separator" : ""));
  }
  column.values.push_back(*value);
  const int digits = significant_digits(cell);
  column.digits = std::max(column.digits, digits);
  if (round_to(Format::float32, *value) != *value) {
    column.digits_beyond_float32 = std::max(column.digits_beyond_float32, digits);
  }
}

class Parser {
 public:
  void add_line(std::string_view line, std::size_t number) {
    if (line.find_first_not_of(" \t,;\"") == std::string_view::npos || line.starts_with('#'))
      return;
    if (table_.columns.empty()) return read_header(line);
    const std::vector<std::string> cells = cells_of(line, separator_);
    if (cells.size() != table_.columns.size()) {
      throw InputError("it has " + std::to_string(cells.size()) + " cells, but the header has " +
                       std::to_string(table_.columns.size()));
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!table_.columns[i].name.empty()) add_cell(table_.columns[i], cells[i]);
    }
    table_.lines.push_back(number);
  }

  CsvTable finish() {
    std::erase_if(table_.columns, [](const CsvColumn& column) { return column.name.empty(); });
    return std::move(table_);
  }

 private:
  void read_header(std::string_view line) {
    const auto first = line.find_first_of(",;\t");
    if (first == std::string_view::npos) {
      throw InputError("it is not a header like step,index,param,grad,new_param");
    }
    separator_ = line[first];
    for (const std::string& cell : cells_of(line, separator_)) {
      const std::string name = lower_case(cell);
      if (!name.empty() && std::ranges::count(table_.columns, name, &CsvColumn::name) > 0) {
        throw InputError("the column " + quote(name) + " appears twice");
      }
      table_.columns.push_back({name});
    }
  }

  char separator_ = ',';
  CsvTable table_;
};

}  // namespace

CsvTable parse_csv(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError("it is not UTF-8 text; if it is UTF-16, save it again as UTF-8");
  }
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  Parser parser;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    try {
      parser.add_line(line, number);
    } catch (const InputError& error) {
      throw InputError("line " + std::to_string(number) + ": " + error.what());
    }
  }
  return parser.finish();
}

}  // namespace truestep::io
