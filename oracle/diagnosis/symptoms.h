#pragma once

#include "truestep/oracle/diagnosis/judged_trace.h"

namespace truestep::oracle {

/// One value of the parameter or of shown state after one step, and what a rule allows for it.
struct Reading {
  std::size_t row = 0;
  std::optional<Slot> slot;
  std::size_t index = 0;
  double seen = 0;
  Bounds allowed;
  double spacing = 0;  ///< of its format, at least
  bool is_outside = false;

  [[nodiscard]] bool is_judged() const { return allowed.lo <= allowed.hi; }
  [[nodiscard]] double error() const { return seen - (allowed.lo + allowed.hi) / 2; }
  [[nodiscard]] double width() const { return allowed.hi - allowed.lo + spacing; }
};

/// How a hypothesis takes in values that were outside.
struct Coverage {
  std::size_t errors = 0;
  std::size_t unjudged = 0;     ///< finite, and no longer judged at all
  std::size_t not_finite = 0;   ///< NaN or infinite, where the hypothesis has no single answer
  std::size_t resolved = 0;     ///< in an envelope about as narrow as before
  std::size_t given_up = 0;     ///< values that were right and finite, and are no longer judged
  std::size_t directional = 0;  ///< the same error in the other direction would still be outside

  void add(const Coverage& other);
  [[nodiscard]] bool is_mostly_judged() const { return 2 * unjudged <= errors; }
};

/// A few elements around a trace's worst error, over a few steps from its first. Hypotheses are
/// tried and fitted here, so that most cost little whatever the size of the trace.
class Symptoms {
 public:
  /// The trace has an element outside, and must outlive this.
  explicit Symptoms(const JudgedTrace& failing);

  [[nodiscard]] const JudgedTrace& failing() const { return failing_; }
  [[nodiscard]] const Position& first() const { return first_; }
  [[nodiscard]] const TraceTensor& tensor() const { return failing_.trace->tensors[first_.tensor]; }
  /// That tensor alone, unless the rule needs the others.
  [[nodiscard]] const Trace& part() const { return part_; }
  [[nodiscard]] const std::vector<Reading>& readings() const { return readings_; }

  /// Whether these elements are outside under the hypothesis too.
  [[nodiscard]] bool refute(const Hypothesis& hypothesis) const;
  /// The same readings under the hypothesis; none where it does not check that array.
  /// If `unrounded`, they are smooth in its numbers.
  [[nodiscard]] std::vector<std::optional<Reading>> under(const Hypothesis& hypothesis,
                                                          bool unrounded = false) const;
  [[nodiscard]] Coverage coverage(const Hypothesis& hypothesis) const;

 private:
  template <class Visit>
  void read(const Judge& judge, const Chunk& chunk, const Visit& visit) const;

  const JudgedTrace& failing_;
  Position first_;
  std::size_t rows_ = 0;
  Trace part_;
  JudgeOptions options_;
  Chunk window_;
  std::vector<Reading> readings_;
};

}  // namespace truestep::oracle
