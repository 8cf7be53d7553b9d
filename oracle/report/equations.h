#pragma once

// A rule's equations, with what a failure says of each.

#include "truestep/oracle/report.h"

namespace truestep::oracle {

struct Equation {
  enum class Mark : std::uint8_t {
    none,
    differs,     ///< a confirmed cause has another line in its place
    misreads,    ///< it reads a setting, or the step count, that a cause says is wrong
    first_wrong  ///< it gives the state that is the first wrong value
  };

  int number = 0;  ///< in a formula's text, as its causes count; 0 for a rule on the axes
  std::string text;
  Mark mark = Mark::none;
};

struct MarkedEquations {
  std::vector<Equation> lines;
  std::vector<std::string> instead;  ///< what the optimizer computes in place of those that differ
};

MarkedEquations marked_equations(const Report& report);

}  // namespace truestep::oracle
