#pragma once

// The rules that `solve` takes. They are more than the oracle can judge.

#include <optional>
#include <string>
#include <string_view>

#include "truestep/rules/rule.h"

namespace truestep {

/// It is in no table of dialects, so that all but `solve` and `rules` refuse it.
inline constexpr std::string_view kFullAdaGrad = "paper.adagrad-full";

struct RuleToSolve {
  Rule rule;                 ///< it may have a set, even if it is a formula
  bool full_matrix = false;  ///< it is kFullAdaGrad, and `rule` is paper.adagrad with its settings

  /// As reports show it.
  [[nodiscard]] std::string text() const;
};

/// Like parse_rule, but it knows kFullAdaGrad too, and any rule takes `set=`.
RuleToSolve parse_rule_to_solve(std::string_view text);

bool names_full_adagrad(std::string_view text);

/// Whether the rule's set, if it has one, is no part of its equations. It then has no metric H, and
/// its step is followed by the orthogonal projection.
inline bool projects_afterwards(const Rule& rule) { return rule.formula || rule.axes.factored; }

}  // namespace truestep
