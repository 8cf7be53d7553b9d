#pragma once

// Which hypotheses of the catalogue the envelope confirms.

#include "truestep/oracle/diagnosis/judged_trace.h"

namespace truestep::oracle {

struct SearchOptions {
  /// Whether nothing is outside when the data are read again under this rule's string. A
  /// hypothesis that a rule string can say must meet this, if it is given.
  std::function<bool(const Rule&)> replays;
  /// The causes of the run that this trace was cut from, if it was. No others are considered.
  std::optional<std::vector<Cause>> saved_causes;
};

/// How much of the data a hypothesis accounts for.
enum class Extent : std::uint8_t {
  nothing,
  some_failures,
  every_failure,  ///< but it is wrong about some run that passed
  everything,
};

struct Explanation {
  Extent extent = Extent::nothing;
  std::size_t explained = 0;     ///< failing traces
  bool is_contradicted = false;  ///< by a run that passed
  /// Those that do as much, the most convincing first.
  std::vector<Hypothesis> fitting;
  /// The data do not single out the first: they are too few, or fit a different fault as well.
  bool is_ambiguous = false;
  /// Under the first, every trace that failed passes, and is not merely inside.
  bool passes = false;
  /// Under the first, some trace that failed rules out the required rivals.
  bool rules_out_rivals = false;

  [[nodiscard]] auto worth() const { return std::tuple(extent, !is_contradicted, explained); }
};

/// The bound on a dense matrix's iteration is so coarse that many faults fit one such run.
bool is_one_dense_run(JudgedTraces traces);

Explanation search_catalogue(JudgedTraces traces, const SearchOptions& options);

/// The same for the slips in one line of a rule on the axes.
Explanation search_lines_of_axes(JudgedTraces traces, const SearchOptions& options);

/// The hypothesis as this trace has it. Each has its own form of a suspect, or none.
const Hypothesis* form_for(const JudgedTrace& judged, const Hypothesis& hypothesis,
                           JudgedTraces all);

}  // namespace truestep::oracle
