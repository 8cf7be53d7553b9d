#include "truestep/reference/equations.h"

#include "truestep/rules/formula/formula.h"
#include "truestep/rules/rule_string.h"

namespace truestep::reference {

std::vector<std::string> equations(const Rule& rule) {
  Rule written = rule;
  if (!rule.set.is_element_wise()) written.set = {};
  const bool lacks_a_horizon = rule.schedule == Schedule::fixed_horizon && rule.horizon == 0;
  if (lacks_a_horizon) written.horizon = 1;
  std::vector<std::string> lines;
  for (const formula::Statement& line : formula::parse(formula::file_text(written)).lines)
    lines.push_back(to_string(line));
  for (std::string& line : lines) {
    if (const std::size_t at = line.find("sqrt(1)"); lacks_a_horizon && at != std::string::npos)
      line.replace(at + 5, 1, "horizon");
  }
  if (written.set != rule.set) {
    lines.push_back("x = the point of " + to_string(rule.set) + " nearest x, in the metric " +
                    (rule.axes.accumulator == Accumulator::none ? "I" : "diag(h)"));
  }
  return lines;
}

}  // namespace truestep::reference
