#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "truestep/io/array.h"
#include "truestep/oracle/envelope/codes.h"
#include "truestep/rules/formula/specialization.h"

namespace truestep::oracle {

/// The newest trace format that this build reads. Format 2 adds a formula's text, and a file
/// without one is still written as format 1. Test vectors, which are traces without their results,
/// have the same numbers.
inline constexpr int kTraceFormat = 2;

/// Whether all rows of the array, from this one on, have the same values.
bool rows_are_alike(const io::Array& array, std::size_t first);

/// Quantised state as it is stored.
struct Coded {
  io::Array codes, scales;
};

/// An array's values before and after each step.
struct Series {
  std::string name;
  io::Array before, after;
  /// `after` is `before`, one row on: a step starts where the last one ended.
  bool continuous = false;
  /// One number per step, not one per element.
  bool scalar = false;
  /// State that is given before each step, and not shown after it.
  bool input_only = false;
  /// What `before` and `after` were decoded from, if they were.
  std::optional<std::array<Coded, 2>> coded;

  [[nodiscard]] Format format() const { return before.type().format; }
  /// Whether the step leaves every value as it was.
  [[nodiscard]] bool is_kept_at(std::size_t row) const;
  /// Whether it has the same values after every step.
  [[nodiscard]] bool ends_alike() const { return rows_are_alike(after, continuous ? 1 : 0); }
  /// And before the first too.
  [[nodiscard]] bool never_changes() const { return ends_alike() && rows_are_alike(before, 0); }
};

/// A setting's value at each step.
struct Column {
  std::vector<double> values;
  Format recorded_in = Format::float64;
  std::vector<double> radius;  ///< of each value, if they are not exact
};

/// Faults that a diagnosis supposes. A trace as it is read has none.
struct Quirks {
  static constexpr std::int64_t kAlways = -1;

  /// The count that the optimizer uses at step t.
  std::function<std::int64_t(std::int64_t t)> counter;
  /// The gradient that it uses, to within a relative error.
  std::function<double(double grad, std::size_t row)> gradient;
  double gradient_error = 0;
  /// The beta that its averages use, and its corrections do not.
  std::function<double(double beta)> averaging;
  /// The step before which the state goes back to its initial value.
  PerSlot<std::int64_t> lost_at;
  /// Rows at which it takes no step. They are not judged.
  std::set<std::size_t> skipped_rows;
  /// Only the value after the last step was really recorded.
  PerSlot<bool> shown_only_at_the_end;
  CodecSlip codec = CodecSlip::none;
  IterationSlip iteration;
};

/// A later row to start judging at, and the hidden state of some elements before it.
struct LateStart {
  std::size_t row = 0;
  std::size_t first_element = 0;
  PerSlot<std::vector<Bounds>> state;
};

struct TraceTensor {
  std::string name;  ///< empty if the trace has no prefixes
  io::Shape shape;
  std::size_t size = 0;
  Series param;
  io::Array grad;
  PerSlot<std::optional<Series>> state;
  std::shared_ptr<const std::vector<std::int64_t>> step_numbers;
  PerSetting<std::shared_ptr<const Column>> columns;
  Quirks quirks;
  std::shared_ptr<const LateStart> late_start;
  /// The step numbers jump because the optimizer's count was set, and every step is recorded.
  bool count_was_set = false;

  [[nodiscard]] std::size_t rows() const { return step_numbers->size(); }
  [[nodiscard]] std::size_t first_row() const { return late_start ? late_start->row : 0; }
  [[nodiscard]] std::int64_t step(std::size_t row) const { return (*step_numbers)[row]; }
  /// Whether steps were taken, unrecorded, just before this row.
  [[nodiscard]] bool jumps_at(std::size_t row) const {
    return !count_was_set && step(row) != (row == 0 ? 0 : step(row - 1)) + 1;
  }
  [[nodiscard]] Settings settings_at(const Rule& rule, std::size_t row) const;
  /// Those that are not the same at every step.
  [[nodiscard]] formula::SettingSet varying_settings() const;
  /// The rule with each per-step setting at its largest: a part is active in it if it ever is.
  [[nodiscard]] Rule loudest(Rule rule) const;
  /// The position along each axis of the element with this row-major number.
  [[nodiscard]] io::Shape index_of(std::size_t element) const;
  /// The prefix of its arrays' names.
  [[nodiscard]] std::string prefix() const { return name.empty() ? "" : name + "/"; }
};

struct Trace {
  std::vector<TraceTensor> tensors;  ///< none of them empty
  std::vector<std::string> notes;
  bool format_is_guessed = false;
};

/// Gives the trace its own value of the setting at each step, made from the one that it had.
void map_setting(
    const Rule& rule, Trace& trace, Setting setting,
    const std::function<double(double value, const TraceTensor& tensor, std::size_t row)>& to);

/// What a trace of this rule is saved with.
std::map<std::string, std::string> trace_metadata(const Rule& rule);

/// The rule that the file's metadata names, if any. Throws InputError if it is malformed.
std::optional<Rule> recorded_rule(const io::Arrays& arrays);

/// Reads arrays as a trace of `rule`, whose dialect says what the state is called.
/// Throws InputError, naming the array, if they are not one.
Trace bind_trace(const io::Arrays& arrays, const Rule& rule);

}  // namespace truestep::oracle
