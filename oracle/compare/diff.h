#pragma once

#include <optional>
#include <string>
#include <vector>

#include "truestep/oracle/compare/code.h"
#include "truestep/oracle/compare/sample_run.h"
#include "truestep/rules/rule.h"

namespace truestep::oracle {

/// One way in which two rules differ.
struct Difference {
  std::string name;  ///< "axis.eps", "beta1"
  std::string first, second;
  std::string matters;  ///< when
  std::string witness;  ///< a few steps that show it, unless none was found
};

enum class Agreement : std::uint8_t { exact, approximate, impossible };

/// The second rule's dialect, with the arguments that bring it nearest to the first rule.
struct Translation {
  Agreement agreement = Agreement::exact;
  Rule rule;
  std::vector<std::string> remaining;  ///< why it is not exact
  bool needs_a_constant_lr = false, clips_differently = false;
};

struct RuleDiff {
  Rule first, second;
  std::vector<Difference> differences;
  Translation translation;
  std::optional<Gap> as_given, translated;  ///< unless the run divides by zero
  /// False for one function in two spellings, which may round differently. It is known only where
  /// formulas were compared.
  std::optional<bool> is_one_spelling;
  bool is_fitted = false;
  /// If the translation is impossible: a rule of the same library that has the first's equations,
  /// or nearly.
  std::string better_choice;
  Code code;  ///< that builds the translation
};

/// An optimizer whose groups of parameters have rules of their own.
struct GroupedDiff {
  std::vector<RuleDiff> groups;
  Code code;  ///< that builds all the translations as one optimizer
};

/// Compares the exact rules, their codecs and the formats of their iterations. A rule without an lr
/// takes the other's. `is_fitted` says that one of them was only fitted to an optimizer's steps,
/// which may do more than the rule says.
RuleDiff diff(Rule first, Rule second, bool is_fitted = false);

/// Compares each group with the second's rule for the same tensors. There is at least one.
GroupedDiff diff(const std::vector<ParameterGroup>& first, const std::vector<Rule>& second,
                 bool is_fitted = false);

/// Throws Unsupported for a typed rule.
Translation translate(const Rule& rule, const std::string& dialect);

std::string to_string(Agreement agreement);
std::string to_text(const RuleDiff& found);
std::string to_json(const RuleDiff& found);
std::string to_text(const GroupedDiff& found);
std::string to_json(const GroupedDiff& found);

}  // namespace truestep::oracle
