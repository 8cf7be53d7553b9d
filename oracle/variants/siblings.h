#pragma once

#include <string>
#include <vector>

#include "truestep/oracle/trace/trace.h"
#include "truestep/rules/dialects.h"

namespace truestep::oracle {

/// A rule that differs from another in one axis value, or by one mutation of its formula.
struct Sibling {
  std::string change;  ///< as a rule string spells it: "axis.eps=inside"
  std::string meaning;
  Rule rule;
  std::string axis;
  /// It only lacks something, as every simpler optimizer does.
  bool removes_a_part = false;
};

/// One spelling for all axes that give the same parameters at the rule's settings.
Axes essential_axes(const Rule& rule, bool lr_varies);

/// The setting as the rule computes with it: the value that switches it off, if it is not read.
double effective_value(const Rule& rule, Setting setting);

/// The dialect with no arguments, parsed once.
const Rule& defaults_of(const Dialect& dialect);

/// The rule that the same arguments would give in another library. What was left at its default
/// takes that library's default, unless `keep_defaults`.
Rule ported(const Rule& rule, const Dialect& to, bool keep_defaults);

/// The siblings that are different functions at the settings of this trace, each function once.
/// None turns an element-wise rule into one that needs a norm, or starts its moments at eps.
/// A typed rule's are not sifted so: see Standing.
std::vector<Sibling> siblings_of(const Rule& rule, const Trace& trace,
                                 const std::set<std::string>& except = {});

/// An axis or a setting in which one rule differs from another.
struct Departure {
  std::string name, clause;
  bool is_setting = false;
};

/// Those in which `other` really differs from `rule` on this trace.
std::vector<Departure> departures(const Rule& rule, const Rule& other, const Trace& trace);

/// Their clauses.
std::vector<std::string> differences(const Rule& rule, const Rule& other, const Trace& trace);

}  // namespace truestep::oracle
