// The text is read twice: for its steps, indices and digits, and then for its numbers.

#include "truestep/io/arrays/csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "truestep/io/arrays/csv_grid.h"
#include "truestep/io/text/csv_table.h"
#include "truestep/io/text/printing.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

/// Stands for a column that is not all numbers, which matters only if the rule has a use for it.
class Unparsed final : public Bytes {
 public:
  Unparsed(std::uint64_t size, std::string why) : size_(size), why_(std::move(why)) {}
  [[nodiscard]] std::uint64_t size() const override { return size_; }
  void read(std::uint64_t /*offset*/, std::span<std::byte> /*into*/) const override {
    throw InputError(why_);
  }

 private:
  std::uint64_t size_;
  std::string why_;
};

struct CsvColumn {
  std::string name;
  std::size_t cell = 0;
  Printing printing;
  std::string flaw;
  Format format = Format::float64;  ///< that its decimals stand for
  std::optional<ScatteredArray> values, radius;
  std::vector<double> per_step;

  [[nodiscard]] bool is_setting() const { return name == "lr" || name.starts_with("settings/"); }
  [[nodiscard]] bool is_required() const {
    return is_setting() || name == "param" || name == "grad" || name == "new_param";
  }
};

std::string not_a_number(std::string_view cell, const std::string& column) {
  return fmt::format("{} in column {} is not a number; {}", quote(cell), quote(column),
                     cell.empty() ? "fill it in, with nan if that is what it was"
                                  : "write one like -0.5, 2.5e-3 or 0x1.8p-3");
}

PrintedNumber number_in(std::string_view cell, const std::string& column) {
  if (const auto number = parse_printed(cell)) return *number;
  throw InputError(not_a_number(cell, column));
}

class CsvReader {
 public:
  CsvReader(const std::shared_ptr<const Bytes>& file, const Progress& progress, CsvHolds holds)
      : table_(file),
        progress_(progress),
        is_trace_(holds == CsvHolds::trace),
        step_(cell_of(step_name())) {
    if (is_trace_) {
      for (const char* name : {"param", "grad"}) cell_of(name);
    }
    cell_of("new_param");
    const std::vector<std::string>& names = table_.names();
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i] == "index") index_ = i;
      if (!names[i].empty() && i != step_ && i != index_) columns_.push_back({names[i], i});
    }
  }

  Arrays read(std::optional<Format> format) {
    survey();
    choose_formats(format ? *format : guess_format());
    fill();
    if (is_trace_) number_the_steps();
    for (CsvColumn& column : columns_) arrays_.by_name[column.name] = array_of(column);
    if (table_.titles() > 0) {
      arrays_.notes.push_back(
          fmt::format("lines of text that were skipped above the rows: {}", table_.titles()));
    }
    if (indices_.values().front() != 0 ||
        indices_.values().back() + 1 != static_cast<double>(indices_.size())) {
      arrays_.notes.emplace_back("elements are numbered from 0, in the order of the index column");
    }
    return std::move(arrays_);
  }

 private:
  using Cells = CsvTable::Cells;

  [[nodiscard]] const char* step_name() const { return is_trace_ ? "step" : "case"; }

  std::size_t cell_of(const std::string& name) {
    const auto found = std::ranges::find(table_.names(), name);
    if (found != table_.names().end()) return found - table_.names().begin();
    throw InputError("there is no column " + name + "; the header must have " +
                     (is_trace_
                          ? "step, index, param, grad and new_param"
                          : "case, index and new_param, where case counts the rows of the inputs"));
  }

  /// Without a column of indices, the parameter is a scalar.
  [[nodiscard]] double label(const Cells& cells, std::optional<std::size_t> cell) const {
    if (!cell) return 0;
    const std::string& name = table_.names()[*cell];
    const PrintedNumber number = number_in(cells[*cell], name);
    if (number.value == std::floor(number.value) && std::abs(number.value) < 0x1p53) {
      return number.value;
    }
    throw InputError(fmt::format("{} must be a whole number{}, not {}", name,
                                 number.groupable ? " without a thousands separator" : "",
                                 quote(cells[*cell])));
  }

  void report(const Line& line, double passes_done) const {
    if (progress_ && line.number % 1024 == 0) {
      progress_("reading the file", (passes_done + line.share_read) / 2);
    }
  }

  void survey() {
    DecimalMarks marks;
    table_.for_each_row([&](const Cells& cells, const Line& line) {
      report(line, 0);
      ++rows_;
      steps_.add(label(cells, step_));
      indices_.add(label(cells, index_));
      marks.see(number_in(cells[step_], step_name()), cells[step_], line.number);
      for (CsvColumn& column : columns_) {
        if (!column.flaw.empty()) continue;
        const std::string_view cell = cells[column.cell];
        if (const auto number = parse_printed(cell)) {
          marks.see(*number, cell, line.number);
          column.printing.add(*number);
        } else if (column.is_required()) {
          throw InputError(not_a_number(cell, column.name));
        } else {
          column.flaw = fmt::format("line {}: {}", line.number, not_a_number(cell, column.name));
        }
      }
    });
    if (rows_ == 0) throw InputError("there are no rows of numbers under the header");
    marks.require_certain();
    steps_.sort();
    indices_.sort();
  }

  [[nodiscard]] const Printing& printing_of(std::string_view name) const {
    return std::ranges::find(columns_, name, &CsvColumn::name)->printing;
  }

  Format guess_format() {
    Printing of_the_file;
    for (const CsvColumn& column : columns_) {
      if (column.is_required() && !column.is_setting()) of_the_file.merge(column.printing);
    }
    const Printing& results = printing_of("new_param");
    const Printing& starts = printing_of(is_trace_ ? "param" : "new_param");
    Format format = results.is_short() ? Format::float32 : Format::float64;
    for (const Format narrow : {Format::float16, Format::bfloat16}) {
      if (results.lies_near(narrow)) format = narrow;
    }
    // Short decimals could as well come from float64, or from 16 bits.
    if (format == Format::float32) {
      if (results.strays_from(format) && !of_the_file.lies_near(format)) doubt_ = format;
      for (const Format narrow : {Format::float16, Format::bfloat16}) {
        if (results.fits(narrow) &&
            (results.strays_from(narrow) || (starts.fits(narrow) && starts.strays_from(narrow))))
          doubt_ = narrow;
      }
    }
    arrays_.format_is_guessed = true;
    arrays_.notes.push_back("the decimals were read as " + truestep::to_string(format) +
                            ", going by their digits; --dtype states the format");
    return format;
  }

  // What does not fit 16 bits is not rounded to them: it is wider state, or --dtype is wrong.
  void choose_formats(Format stored) {
    for (CsvColumn& column : columns_) {
      const auto misfits = [&](const CsvColumn& other) {
        return (other.name == column.name || other.name == "new_" + column.name ||
                "new_" + other.name == column.name) &&
               !other.printing.fits(stored);
      };
      const bool widens = column.is_setting() || std::ranges::any_of(columns_, misfits);
      column.format = info(stored).bytes == 2 && widens ? Format::float32 : stored;
    }
  }

  [[nodiscard]] Shape shape_of(const CsvColumn& column) const {
    return column.is_setting() ? Shape{steps_.size()} : Shape{steps_.size(), indices_.size()};
  }

  void store(CsvColumn& column, std::string_view cell, std::size_t place) const {
    const PrintedNumber number = number_in(cell, column.name);
    if (column.is_setting()) {
      place /= indices_.size();
      column.per_step.resize(steps_.size(), std::nan(""));
      const double earlier = std::exchange(column.per_step[place], number.value);
      if (earlier == number.value) return;
      if (!std::isnan(earlier)) throw InputError(quote(column.name) + " changes within a step");
    } else {
      if (!column.values) column.values.emplace(shape_of(column), column.format);
      column.values->set(place, number.value);
    }
    const double radius =
        column.printing.radius(number, column.format, column.is_setting() ? std::nullopt : doubt_);
    if (radius != 0 && !column.radius) column.radius.emplace(shape_of(column), Format::float64);
    if (column.radius) column.radius->set(place, radius);
  }

  // If rows are missing, one of the first rows_ + 1 places is empty, however large the grid is.
  void fill() {
    const std::size_t width = indices_.size();
    const std::size_t places = count_elements({steps_.size(), width});
    std::vector<bool> filled(std::min(places, rows_ + 1));
    table_.for_each_row([&](const Cells& cells, const Line& line) {
      report(line, 1);
      const std::size_t place =
          steps_.place_of(label(cells, step_)) * width + indices_.place_of(label(cells, index_));
      if (place >= filled.size()) return;
      if (filled[place]) {
        throw InputError(fmt::format("this {} {}", step_name(),
                                     index_ ? "and index have appeared before; a file holds one "
                                              "run of one tensor"
                                            : "has appeared before, and there is no column index "
                                              "to tell the elements apart"));
      }
      filled[place] = true;
      for (CsvColumn& column : columns_) {
        if (column.flaw.empty()) store(column, cells[column.cell], place);
      }
    });
    const std::size_t empty = std::find(filled.begin(), filled.end(), false) - filled.begin();
    if (empty == filled.size()) return;
    throw InputError(
        fmt::format("there is no row for {0} {1} and index {2}; each {0} needs every element",
                    step_name(), steps_.values()[empty / width], indices_.values()[empty % width]));
  }

  void number_the_steps() {
    std::vector<double> steps = steps_.values();
    if (steps.front() == 0) {
      for (double& step : steps) ++step;
      arrays_.notes.emplace_back("the file counts its steps from 0, and this report from 1");
    }
    arrays_.by_name["step"] = Array::of({steps.size()}, Format::float64, steps);
  }

  Array array_of(CsvColumn& column) const {
    const Shape shape = shape_of(column);
    if (!column.flaw.empty()) {
      return {shape, ElementType::of(column.format),
              std::make_shared<Unparsed>(count_elements(shape) * info(column.format).bytes,
                                         column.flaw)};
    }
    const Array array = column.values ? column.values->finish()
                                      : Array::of(shape, Format::float64, column.per_step);
    return column.radius ? array.with_radius(column.radius->finish()) : array;
  }

  CsvTable table_;
  const Progress& progress_;
  bool is_trace_;
  std::size_t step_;
  std::optional<std::size_t> index_;
  std::vector<CsvColumn> columns_;
  std::optional<Format> doubt_;
  Labels steps_, indices_;
  std::size_t rows_ = 0;
  Arrays arrays_;
};

}  // namespace

Arrays read_csv(const std::shared_ptr<const Bytes>& file, std::optional<Format> format,
                const Progress& progress, CsvHolds holds) {
  return CsvReader(file, progress, holds).read(format);
}

}  // namespace truestep::io
