#include "truestep/properties/conjectures/wording.h"

#include <fmt/format.h>

#include "truestep/oracle/report/page.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/properties/conjectures/question.h"
#include "truestep/rules/shell_word.h"

namespace truestep::properties::conjectures {
namespace {

/// A longer run is abridged in text. JSON has all of it.
constexpr std::size_t kMostListed = 40;

std::string shapes_text(const std::vector<Shape>& shapes) {
  std::vector<std::string> parts;
  parts.reserve(shapes.size());
  for (const Shape& shape : shapes) parts.push_back(in_words({&shape, 1}));
  return join(parts, ", ");
}

std::string tensor_text(const Example::Numbers& numbers) {
  return numbers.size() == 1 ? numbers[0] : "(" + join(numbers, ", ") + ")";
}

std::string gradients_text(const Example& example, std::size_t most) {
  std::vector<std::string> parts;
  const auto end = example.gradients.end();
  for (auto g = example.gradients.begin(); g != end;) {
    const auto next = std::find_if(g, end, [&](const auto& other) { return other != *g; });
    const bool is_a_run = next - g > 3;
    parts.push_back(tensor_text(*g) + (is_a_run ? fmt::format(" ({} times)", next - g) : ""));
    g = is_a_run ? next : g + 1;
  }
  if (parts.size() > most) {
    parts.erase(parts.begin() + 3, parts.end() - 3);
    parts.insert(parts.begin() + 3, "...");
  }
  return join(parts, ", ");
}

std::string run_text(const Example& example, std::size_t most) {
  return fmt::format(
      "{}{}x starts at {}, and g = {}",
      example.changed.empty() ? "" : "with " + join(example.changed, " ") + ", ",
      example.shape.size() == 1 ? "" : "on the shape " + shapes_text({example.shape}) + ", ",
      tensor_text(example.start), gradients_text(example, most));
}

std::string comparison_text(const Example& example) {
  return fmt::format(
      "after step {}{}, {:.9g} {} {:.9g}", example.gradients.size(),
      example.start.size() > 1 ? fmt::format(", at element {}", example.element) : "", example.lhs,
      example.relation, example.rhs);
}

std::string failure_text(const Example& witness) {
  return comparison_text(witness) + " is false" +
         (witness.excess == 0 ? "" : fmt::format(", by {:.3g}", std::abs(witness.excess)));
}

std::string counts_text(const Evidence& evidence) {
  std::string text = fmt::format("{} in exact arithmetic, and {} in the search",
                                 oracle::counted(evidence.cases, "case"),
                                 oracle::counted(evidence.searched, "run"));
  if (evidence.outside > 0)
    text += fmt::format("; {} more never met the hypothesis", evidence.outside);
  if (evidence.undefined > 0) text += fmt::format("; {} more were undefined", evidence.undefined);
  return text;
}

void add_search(oracle::Page& page, const Finding& finding, const std::string& where,
                const Evidence& evidence) {
  if (evidence.witness) {
    page.add("  fails", where + ": " + failure_text(*evidence.witness));
    page.add("  witness", run_text(*evidence.witness, kMostListed));
  } else if (evidence.standing == Standing::holds) {
    page.add("  holds", where + ": " + counts_text(evidence));
    if (!evidence.reason.empty()) page.add("  but", evidence.reason);
  } else {
    page.add("  untested", where + ": " + evidence.reason);
  }
  if (!evidence.closest) return;
  const Example& closest = *evidence.closest;
  if (finding.is_measured) {
    page.add("  largest",
             fmt::format("{:.6g} lr is the largest move found{}. It is step {} when {}",
                         closest.lhs, evidence.grows ? ", and larger gradients give more" : "",
                         closest.gradients.size(), run_text(closest, 7)));
  } else if (closest.ratio == 0) {
    page.add("  closest", "0: the two sides were never both positive, or both negative");
  } else {
    page.add("  closest", fmt::format("{:.6g}: {}; {}", closest.ratio, comparison_text(closest),
                                      run_text(closest, 7)));
  }
}

/// A command is not folded, so that it can be pasted.
std::string command_text(std::string_view label, const std::string& command) {
  std::vector<std::string> lines;
  for (std::size_t at = 0, end = 0; end != std::string::npos; at = end + 1) {
    end = command.find('\n', at);
    lines.push_back(printable(command.substr(at, end - at)));
  }
  return fmt::format("{:<15}{}\n", label, join(lines, "\n"));
}

}  // namespace

std::string result_of(Standing standing) {
  return standing == Standing::holds      ? "holds"
         : standing == Standing::violated ? "violated"
                                          : "untested";
}

std::string result_of(const Finding& finding) {
  const Standing standing = finding.standing();
  if (!finding.is_a_property) return result_of(standing);
  if (!finding.obstacle.empty()) return "not-applicable";
  return standing == Standing::holds      ? "has"
         : standing == Standing::violated ? "lacks"
                                          : "untested";
}

std::string commands_of(const Example& example) {
  if (example.rule.empty()) return "";
  std::string lines;
  for (const Example::Numbers& g : example.gradients) lines += " " + join(g, ",");
  return fmt::format(
      "printf '%s\\n'{} > witness.txt && truestep solve --rule{} --start={} --gradients "
      "witness.txt --steps {}",
      lines, shell_word(example.rule), join(example.start, ","), example.gradients.size());
}

std::string to_text(const Finding& finding) {
  oracle::Page page;
  page.add(finding.is_a_property ? "  means" : "  claims", finding.statement);
  const Evidence& deciding = finding.deciding();
  if (!finding.obstacle.empty()) {
    page.add("  because", finding.obstacle);
  } else {
    const bool draws_lr = !finding.ranging && finding.is_a_property && !finding.drawn.empty();
    add_search(page, finding,
               draws_lr ? "at the rule's own settings and any lr" : "at the rule's own settings",
               finding.own);
    if (finding.ranging) {
      add_search(page, finding,
                 "with " + join(finding.drawn, ", ") + " drawn" +
                     (finding.fixed.empty() ? "" : " and " + join(finding.fixed, " ") + " fixed"),
                 *finding.ranging);
    }
    if (finding.shapes != std::vector<Shape>{{1}} && !deciding.witness)
      page.add("  shapes", "one tensor at a time, of " + shapes_text(finding.shapes));
  }
  const char* const basis = deciding.witness                       ? "enclosed"
                            : deciding.standing == Standing::holds ? "tested"
                                                                   : "";
  std::string text =
      std::string(trim(fmt::format("{:<31}{:<10}{}", finding.id, result_of(finding), basis))) +
      "\n" + page.text();
  if (!deciding.witness) return text;
  if (!deciding.witness->rule.empty() && deciding.witness->gradients.size() <= kMostListed)
    text += command_text("  steps", commands_of(*deciding.witness));
  return text + command_text("  replay", finding.replay);
}

io::TestCase to_test_case(const Finding& finding) {
  const Evidence& deciding = finding.deciding();
  const bool is_a_fault = deciding.witness && !finding.is_a_property;
  return {finding.id,
          deciding.standing == Standing::holds ? io::TestResult::passed
          : is_a_fault                         ? io::TestResult::failed
                                               : io::TestResult::skipped,
          deciding.witness
              ? (is_a_fault ? "" : "the rule lacks it: ") + failure_text(*deciding.witness)
              : deciding.reason,
          to_text(finding), finding.seconds};
}

std::string summary_of(const std::vector<Finding>& findings, bool of_properties) {
  std::vector<std::string> parts;
  for (const std::string result :
       {"holds", "has", "violated", "lacks", "untested", "not-applicable"}) {
    std::vector<std::string> ids;
    for (const Finding& finding : findings) {
      if (finding.is_a_property == of_properties && result_of(finding) == result)
        ids.push_back(finding.id);
    }
    if (!ids.empty()) parts.push_back(result + ": " + join(ids, ", "));
  }
  return join(parts, "; ");
}

}  // namespace truestep::properties::conjectures
