#pragma once

// A formula's graph with its `claim` lines, which a step does not compute.

#include <map>
#include <string>
#include <vector>

#include "truestep/rules/formula/formula.h"

namespace truestep::formula {

struct ClaimGraph {
  Graph graph;
  Id end_of_the_step = 0;  ///< the nodes from here on are the claims' own
  std::vector<Id> claims;  ///< in the order of Syntax::claims
  /// What each name stands for after the last line, and before the first.
  std::map<std::string, Id> names, old_names;
};

ClaimGraph claim_graph(const Formula& formula);

}  // namespace truestep::formula
