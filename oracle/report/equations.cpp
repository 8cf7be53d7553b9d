#include "truestep/oracle/report/equations.h"

#include <algorithm>
#include <cctype>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/reference/equations.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

using Mark = Equation::Mark;

std::vector<Equation> lines_of(const Rule& rule) {
  std::vector<Equation> lines;
  if (rule.formula) {
    for (const formula::Statement& line : rule.formula->syntax.lines)
      lines.push_back({line.place.line, to_string(line)});
  } else {
    for (const std::string& line : reference::equations(rule)) lines.push_back({0, line});
  }
  return lines;
}

bool reads(std::string line, const std::string& name) {
  std::ranges::replace_if(
      line, [](unsigned char c) { return c != '_' && std::isalnum(c) == 0; }, ' ');
  return (line + " ").find(" " + name + " ") != std::string::npos;
}

/// The setting that a cause is about, or t.
std::string name_misread_by(const Cause& cause, const Rule& rule) {
  if (cause.id.starts_with("counter/")) return "t";
  std::string longest;
  for (const Setting setting : kSettings) {
    const std::string name = rule.name_of(setting);
    const std::string id = hypotheses::id_of("setting", name) + "-";
    if ((cause.id + "-").starts_with(id) && name.size() > longest.size()) longest = name;
  }
  return longest;
}

/// A cause's rule may be another library's, which differs in more than the data show.
Rule as_the_causes_say(Rule rule, const std::vector<Cause>& causes) {
  const Axes claimed = rule.axes;
  for (const Cause& cause : causes) {
    if (cause.rule.empty()) continue;
    const Rule whole = parse_carried_rule(cause.rule);
    if (cause.id == "formula/projection") rule.set = whole.set;
    for (const Axis& axis : axes_of(claimed)) {
      if (whole.axes.factored == claimed.factored &&
          cause.id == hypotheses::id_of("formula", std::string(axis.name)))
        axis.set(rule.axes, axis.get(whole.axes));
    }
  }
  return rule;
}

void mark_differences(MarkedEquations& marked, const Rule& computed) {
  const std::vector<Equation> theirs = lines_of(computed);
  const auto lacks = [](const std::vector<Equation>& lines, const Equation& line) {
    return std::ranges::count(lines, line.text, &Equation::text) == 0;
  };
  for (const Equation& line : theirs) {
    if (lacks(marked.lines, line)) marked.instead.push_back(line.text);
  }
  for (Equation& line : marked.lines) {
    if (lacks(theirs, line)) line.mark = Mark::differs;
  }
}

}  // namespace

MarkedEquations marked_equations(const Report& report) {
  if (!report.claimed) return {};
  const Rule& rule = *report.claimed;
  MarkedEquations marked{lines_of(rule)};
  if (report.verdict != Verdict::fail) return marked;
  const auto mark = [&](Mark how, const auto& applies) {
    for (Equation& line : marked.lines) {
      if (line.mark == Mark::none && applies(line)) line.mark = how;
    }
  };
  if (!rule.formula) mark_differences(marked, as_the_causes_say(rule, report.causes));
  for (const Cause& cause : report.causes) {
    if (cause.line == 0) continue;
    mark(Mark::differs, [&](const Equation& line) { return line.number == cause.line; });
    std::ranges::copy(cause.instead, std::back_inserter(marked.instead));
  }
  for (const Cause& cause : report.causes) {
    const std::string name = name_misread_by(cause, rule);
    mark(Mark::misreads,
         [&](const Equation& line) { return !name.empty() && reads(line.text, name); });
  }
  const bool is_unmarked =
      std::ranges::count(marked.lines, Mark::none, &Equation::mark) == std::ssize(marked.lines);
  if (const auto& witness = report.first_outside; is_unmarked && witness && witness->slot) {
    mark(Mark::first_wrong, [&](const Equation& line) {
      return line.text.starts_with(witness->allowed.name + " = ");
    });
  }
  return marked;
}

}  // namespace truestep::oracle
