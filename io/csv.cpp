#include "truestep/io/csv.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "truestep/io/csv_table.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

// The digits that identify any value of the format.
constexpr int kFloat32Digits = std::numeric_limits<float>::max_digits10;
constexpr int kHalfDigits = 5;

std::string at_line(const CsvTable& table, std::size_t row) {
  return "line " + std::to_string(table.lines[row]) + ": ";
}

const CsvColumn& find_column(const CsvTable& table, const std::string& name) {
  const auto found = std::ranges::find(table.columns, name, &CsvColumn::name);
  if (found != table.columns.end()) return *found;
  throw InputError("there is no column " + name +
                   "; the first line must be a header like step,index,param,grad,new_param");
}

/// A column's distinct values in order, and each row's place among them.
struct Labels {
  std::vector<double> distinct;
  std::vector<std::size_t> place;

  Labels(const CsvTable& table, const std::string& name) {
    const std::vector<double>& values = find_column(table, name).values;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (std::isfinite(values[row]) && values[row] == std::floor(values[row])) continue;
      throw InputError(at_line(table, row) + name + " must be a whole number");
    }
    const std::set<double> sorted(values.begin(), values.end());
    distinct.assign(sorted.begin(), sorted.end());
    for (const double value : values) {
      place.push_back(std::ranges::lower_bound(distinct, value) - distinct.begin());
    }
  }
};

/// The row of each step and index, in that order.
std::vector<std::size_t> arrange(const CsvTable& table, const Labels& steps,
                                 const Labels& indices) {
  const std::size_t width = indices.distinct.size();
  std::map<std::size_t, std::size_t> row_at;
  for (std::size_t row = 0; row < table.lines.size(); ++row) {
    if (!row_at.emplace(steps.place[row] * width + indices.place[row], row).second) {
      throw InputError(at_line(table, row) + "this step and index have appeared before");
    }
  }
  std::vector<std::size_t> rows;
  for (std::size_t cell = 0; cell < steps.distinct.size() * width; ++cell) {
    if (!row_at.contains(cell)) {
      throw InputError("there is no row for step " +
                       shortest_decimal(steps.distinct[cell / width]) + " and index " +
                       shortest_decimal(indices.distinct[cell % width]));
    }
    rows.push_back(row_at[cell]);
  }
  return rows;
}

Array per_step(const CsvTable& table, const CsvColumn& column, const std::vector<std::size_t>& rows,
               std::size_t width) {
  std::vector<double> values;
  for (std::size_t cell = 0; cell < rows.size(); ++cell) {
    const double value = column.values[rows[cell]];
    if (cell % width == 0) values.push_back(value);
    if (cell % width == 0 || value == values.back()) continue;
    throw InputError(at_line(table, rows[cell]) + quote(column.name) + " changes within a step");
  }
  return Array::of({values.size()}, Format::float64, values);
}

Format infer_format(const CsvColumn& param, std::vector<std::string>& notes) {
  const bool narrow = param.digits_beyond_float32 <= kFloat32Digits;
  const Format format = narrow ? Format::float32 : Format::float64;
  notes.push_back("the decimals were read as " + truestep::to_string(format) +
                  ", going by their digits; --dtype states the format");
  return format;
}

// Longer decimals are not rounded to 16 bits: they may be wider state, or the wrong --dtype.
Format column_format(const CsvColumn& column, Format format) {
  return info(format).bytes == 2 && column.digits > kHalfDigits ? Format::float32 : format;
}

}  // namespace

Arrays read_csv(const Bytes& file, std::optional<Format> format) {
  const CsvTable table = parse_csv(file.text(0, file.size()));
  const Labels steps(table, "step");
  const Labels indices(table, "index");
  const CsvColumn& results = find_column(table, "new_param");
  if (table.lines.empty()) throw InputError("there are no rows under the header");
  const std::vector<std::size_t> rows = arrange(table, steps, indices);
  const std::size_t width = indices.distinct.size();

  Arrays arrays;
  const Format stored = format ? *format : infer_format(results, arrays.notes);
  const int enough = stored == Format::float64 ? 16 : 8;  // shortest round-trip forms reach this
  if (info(stored).bytes > 2 && results.digits < enough) {
    arrays.notes.push_back("new_param has at most " + std::to_string(results.digits) +
                           " significant digits; unless those are exact, write " +
                           std::to_string(enough + 1) + ", or a correct step will look wrong");
  }
  if (indices.distinct.front() != 0 || indices.distinct.back() + 1 != static_cast<double>(width)) {
    arrays.notes.emplace_back("elements are numbered from 0, in the order of the index column");
  }
  for (const CsvColumn& column : table.columns) {
    if (column.name == "index") continue;
    if (column.name == "step" || column.name == "lr" || column.name.starts_with("settings/")) {
      arrays.by_name[column.name] = per_step(table, column, rows, width);
      continue;
    }
    std::vector<double> values;
    values.reserve(rows.size());
    for (const std::size_t row : rows) values.push_back(column.values[row]);
    arrays.by_name[column.name] =
        Array::of({steps.distinct.size(), width}, column_format(column, stored), values);
  }
  return arrays;
}

}  // namespace truestep::io
