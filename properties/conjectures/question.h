#pragma once

// A condition that is to hold after every step of a rule, and the cases that it is asked about.

#include <string>
#include <vector>

#include "truestep/rules/formula/claim_graph.h"

namespace truestep::properties::conjectures {

using formula::Id;
using formula::kNone;
using formula::Operator;
using Shape = std::vector<std::size_t>;

inline constexpr std::size_t kLongestRun = 4096;
inline constexpr std::size_t kMostElements = 64;

/// Its graph may have a node `old`, which is its operand's value in the step before.
struct Question : formula::ClaimGraph {
  explicit Question(Rule given);

  Rule rule;  ///< with its own settings
  std::shared_ptr<const formula::Formula> formula;
  std::string statement;
  /// The conclusion is to hold wherever none of the exceptions does.
  std::vector<Id> exceptions;
  Id conclusion = kNone;
  std::vector<Shape> shapes;
  std::vector<Setting> drawn;
  /// The search goes on past a violation, for the largest ratio.
  bool is_measured = false;

  /// The nodes that a step and the condition need, in order.
  [[nodiscard]] std::vector<Id> cone() const;
  /// The smallest tensors on which those nodes do all that they can. Throws Unsupported if the
  /// formula takes only large ones.
  void choose_shapes();
};

std::string statement_of(const formula::Expression& claim);

/// The formula's claim of this number. Throws Unsupported if it cannot be run.
Question typed_question(const Rule& rule, std::size_t number);

/// One run. Each number stands for the shortest decimal that reads as it, except that a setting at
/// the rule's own value stands for that value as it was written.
struct Instance {
  PerSetting<double> settings;
  std::size_t shape = 0;  ///< among the question's
  std::vector<double> start;
  std::vector<double> gradients;  ///< one step after another

  [[nodiscard]] std::size_t steps() const { return gradients.size() / start.size(); }
  void keep_steps(std::size_t count) { gradients.resize(count * start.size()); }
};

/// The rule at the instance's settings.
Rule rule_of(const Question& question, const Instance& instance);

}  // namespace truestep::properties::conjectures
