#pragma once

#include <string>
#include <utility>
#include <vector>

#include "truestep/rules/constructors.h"
#include "truestep/rules/idioms.h"
#include "truestep/rules/rule.h"

namespace truestep::oracle {

/// A named rule as the parts of a Python call, and what goes around it. Values are Python's.
struct CallParts {
  /// Throws Unsupported, with the reason, if the library's constructor cannot build the rule.
  explicit CallParts(const Rule& rule);

  const Constructor* constructor;
  /// Every argument that is a word of the rule, and those of them that must be written.
  RuleWords all_arguments;
  std::vector<std::pair<std::string, std::string>> arguments;
  /// `schedule` has the lr too, unless it is empty.
  RuleWords schedule, mask;
  /// In the order in which they act.
  std::vector<std::pair<std::string, std::string>> clipping;
  bool has_global_norm = false;
};

/// callee(first, key=value, ...)
std::string call_text(const std::string& callee, const std::string& first,
                      const std::vector<std::pair<std::string, std::string>>& arguments);

}  // namespace truestep::oracle
