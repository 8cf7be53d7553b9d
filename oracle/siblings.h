#pragma once

#include <string>
#include <vector>

#include "truestep/oracle/trace.h"

namespace truestep::oracle {

/// A rule that differs from another in one axis value.
struct Sibling {
  std::string change;  ///< as a rule string spells it: "axis.eps=inside"
  std::string meaning;
  Rule rule;
};

/// The siblings that are different functions at the settings of this trace, each function once.
/// None turns an element-wise rule into one that needs a norm.
std::vector<Sibling> siblings_of(const Rule& rule, const Trace& trace);

/// The meanings of the axis values in which `other` really differs from `rule` on this trace.
std::vector<std::string> differences(const Rule& rule, const Rule& other, const Trace& trace);

}  // namespace truestep::oracle
