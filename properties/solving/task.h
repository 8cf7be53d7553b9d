#pragma once

// What `solve` is asked, from the command and from Python alike.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "truestep/reference/solve.h"

namespace truestep::solving {

/// The command's options, as they were typed.
struct Arguments {
  std::vector<std::string> rules;
  std::optional<std::string> problem, objective, start, noise;
  std::optional<std::string> data, gradients, step_sizes;  ///< paths
  std::optional<std::int64_t> steps;
  unsigned digits = 50;
  std::int64_t dimension = 0, rows = 0, batch = 0, seed = 0;
  /// In place of those files.
  std::shared_ptr<const GradientList> gradient_list;
  std::vector<Number> step_size_list;
};

struct RuleRun {
  std::string rule;   ///< with all its settings
  std::string label;  ///< its name, and what tells it from the others
  reference::SolveRequest request;
  reference::Solution solution;
};

/// The rules' requests differ only in the rule.
struct Runs {
  std::string problem;  ///< its name
  std::string subject;  ///< the same for a title, with its formula or its file
  std::vector<RuleRun> each;

  [[nodiscard]] const reference::SolveRequest& shared() const { return each.front().request; }
};

/// Throws InputError for bad arguments, before any step is taken, or if no rule has a result.
Runs run_rules(const Arguments& arguments, bool with_curves, const Progress& progress);

}  // namespace truestep::solving
