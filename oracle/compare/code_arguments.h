#pragma once

#include <string>
#include <utility>
#include <vector>

#include "truestep/rules/constructors.h"
#include "truestep/rules/idioms.h"
#include "truestep/rules/rule.h"

namespace truestep::oracle {

using Arguments = std::vector<std::pair<std::string, std::string>>;

/// A named rule as the parts of a Python call, and what goes around it. Values are Python's.
struct CallParts {
  /// Throws Unsupported, with the reason, if the library's constructor cannot build the rule.
  explicit CallParts(const Rule& rule);

  /// The words as the library's code. Throws Unsupported if it has none for them.
  [[nodiscard]] std::string idiom(Idiom kind, const RuleWords& words) const;
  /// The arguments, for a library that takes a schedule in place of the rate.
  [[nodiscard]] Arguments scheduled() const;
  [[nodiscard]] Arguments with_rate(const std::string& rate) const;

  const Constructor* constructor;
  /// Every argument that is a word of the rule, and those of them that must be written.
  RuleWords all_arguments;
  Arguments arguments;
  /// `schedule` has the lr too, unless it is empty.
  RuleWords schedule, mask;
  /// The word coupled_decay, and the number of axes from which it acts. Each may be empty.
  std::string coupled_decay, coupled_min_rank;
  /// In the order in which they act.
  Arguments clipping;
  bool has_global_norm = false, has_weight_decay = false;
};

/// callee(first, key=value, ...)
std::string call_text(const std::string& callee, const std::string& first,
                      const Arguments& arguments);

/// A line that is too long is broken inside its widest brackets, with one item on a line.
std::string folded(const std::string& line, const std::string& indent = "");

}  // namespace truestep::oracle
