#pragma once

#include <functional>
#include <set>

#include "truestep/oracle/diagnosis/cause.h"
#include "truestep/oracle/trace/trace.h"

namespace truestep::oracle {

/// A fault that could explain a failure. It changes the rule, or how the trace is read, to what the
/// optimizer would then really compute.
struct Hypothesis {
  /// The `digits` of one that has a free number for each step, or leaves a number inexact.
  static constexpr int kLoose = 10;

  std::string id, text;
  std::function<void(Rule&, Trace&)> apply;
  /// If it changes the rule alone, how: "with axis.eps=inside".
  std::string spelling;
  /// The parts of the update that it is about. Two that share none are different faults; two that
  /// share one may be the same fault in other words.
  std::set<std::string> parts;
  /// How many digits were chosen to make it fit. Fewer is more convincing.
  int digits = 0;
  /// Other faults that come with it, as when it is another library's rule.
  std::vector<Cause> besides;
  bool rounds_towards_zero = false;  ///< which its envelope, being symmetric, cannot say
  bool is_fitted = false;            ///< a number in it was estimated from the data
  /// If its faults can be supposed one by one, what each changes: the first, then those besides.
  std::vector<std::function<void(Rule&)>> changes;
  /// Of a typed formula, if it is a mutation of that line. Two such are never one fault.
  int line = 0;
  std::vector<std::string> instead;  ///< what then stands in that line's place
  /// Mutations of other lines that make the same function.
  std::vector<std::string> in_other_words;

  [[nodiscard]] bool is_arithmetic() const { return parts.contains("arithmetic"); }
};

/// The optimizer has another arithmetic profile, which a rule string says in these words.
inline Hypothesis with_profile(std::string id, std::string text, const std::string& words,
                               const std::function<void(Profile&)>& change, int digits = 0) {
  return {
      std::move(id),   std::move(text), [=](Rule& rule, Trace& /*trace*/) { change(rule.profile); },
      "with " + words, {"arithmetic"},  digits};
}

}  // namespace truestep::oracle
