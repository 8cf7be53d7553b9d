#pragma once

// Python that builds a rule in its own library.

#include <string>
#include <vector>

#include "truestep/rules/rule.h"

namespace truestep::oracle {

struct Code {
  /// The optimizer. PyTorch's takes `params`. Empty if there is no code.
  std::string expression;
  /// The modules that `setup` needs; the expression needs no others.
  std::vector<std::string> imports;
  /// A whole script: the imports, `optimizer = ...`, and whatever an expression cannot do.
  std::string setup;
  std::string why_none;
};

/// Some of a model's tensors, and their rule.
struct ParameterGroup {
  Rule rule;
  /// How many axes its tensors have. If no two groups share a number, the code goes by those.
  std::vector<int> ranks;
};

/// Gives no code, rather than code for another rule. The groups' rules have one name.
Code code_for(const std::vector<ParameterGroup>& groups);

}  // namespace truestep::oracle
