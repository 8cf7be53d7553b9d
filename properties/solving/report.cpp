#include "truestep/properties/solving/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "truestep/io/text/json_line.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/formula/objective.h"
#include "truestep/rules/rule_to_solve.h"
#include "truestep/rules/text.h"

namespace truestep::solving {
namespace {

using Json = nlohmann::ordered_json;
using oracle::counted;

/// How the problem was read.
struct Summary {
  std::string text;
  Json json = Json::object();
};

void add_data(Summary& summary, const Dataset& data, reference::ProblemKind kind) {
  summary.text += fmt::format("The data have {} and {}; x[0] belongs to index {}.",
                              counted(data.rows.size(), "row"), counted(data.columns, "feature"),
                              data.first_index);
  Json& json = summary.json["data"] = {
      {"rows", data.rows.size()}, {"features", data.columns}, {"first_index", data.first_index}};
  const auto add = [&](const char* key, const std::optional<Number>& label, const char* sign) {
    json[key] = label ? Json(label->text()) : Json();
    if (label) summary.text += fmt::format(" Label {} is {}.", label->text(), sign);
  };
  if (kind == reference::ProblemKind::logistic) {
    const Classes classes = classes_of(data);
    add("positive_label", classes.positive, "+1");
    add("negative_label", classes.negative, "-1");
  }
  summary.text += "\n";
}

Summary summary_of(const reference::SolveRequest& request) {
  const reference::ProblemSpec& problem = request.problem;
  Summary summary;
  if (problem.data) add_data(summary, *problem.data, problem.kind);
  if (problem.objective) summary.json["objective"] = problem.objective->text();
  if (const auto& list = problem.gradients) {
    summary.json["gradients"] = {{"count", list->steps()}, {"dimension", list->dimension}};
    summary.text +=
        fmt::format("The list has {} in {}{}; f(x) is their mean times x.\n",
                    counted(list->steps(), "gradient"), counted(list->dimension, "dimension"),
                    request.steps > list->steps() ? ", and is repeated" : "");
  }
  if (problem.noise.value() != 0) {
    summary.json["noise"] = problem.noise.text();
    summary.json["seed"] = problem.seed;
    summary.text +=
        fmt::format("The gradients have noise of standard deviation {}, with seed {}.\n",
                    problem.noise.text(), problem.seed);
  }
  return summary;
}

std::vector<std::string> caveats_of(const Runs& runs) {
  std::vector<std::string> caveats;
  const auto add = [&](const std::string& caveat) {
    if (!caveat.empty() && std::ranges::count(caveats, caveat) == 0) caveats.push_back(caveat);
  };
  for (const RuleRun& run : runs.each) {
    const Rule& rule = run.request.rule;
    add(dialect_of(rule).caveat());
    if (projects_afterwards(rule) && !rule.set.is_element_wise())
      add(printable(rule.dialect) + " states no metric H, so its projection is the orthogonal one");
  }
  return caveats;
}

/// An objective counts its coordinates from x1, so its report does too.
std::string vector_text(std::string_view name, const std::vector<std::string>& entries,
                        bool counts_from_one) {
  std::string text;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::string label = entries.size() == 1 ? std::string(name)
                              : !counts_from_one  ? fmt::format("{}[{}]", name, i)
                              : name == "x"       ? fmt::format("x{}", i + 1)
                                                  : fmt::format("{} x{}", name, i + 1);
    text += fmt::format("{:<12} {}\n", label, entries[i]);
  }
  return text;
}

std::string result_text(const RuleRun& run) {
  const reference::Solution& solution = run.solution;
  if (!solution.failure.empty()) return "No result: " + solution.failure + ".\n";
  const bool is_typed = run.request.problem.objective != nullptr;
  std::string text = vector_text("x", solution.x, is_typed) +
                     vector_text("f(x)", {solution.value}, is_typed) +
                     vector_text("average", solution.average, is_typed);
  text += fmt::format("\nThe {} digits are tested: runs at {} and {} digits agree on them.\n",
                      run.request.digits, solution.working_digits, solution.confirming_digits);
  if (solution.zero_exponent)
    text += fmt::format("0 is zero, or below 1e{}.\n", *solution.zero_exponent);
  return text;
}

Json result_json(const reference::Solution& solution) {
  if (!solution.failure.empty()) return {{"error", solution.failure}};
  Json object{{"x", solution.x},
              {"f", solution.value},
              {"average", solution.average},
              {"working_digits", solution.working_digits},
              {"confirming_digits", solution.confirming_digits}};
  if (solution.zero_exponent) object["zero_exponent"] = *solution.zero_exponent;
  return object;
}

}  // namespace

std::string to_text(const Runs& runs) {
  const reference::SolveRequest& request = runs.shared();
  const bool is_alone = runs.each.size() == 1;
  std::string text = is_alone ? runs.each[0].rule + "\n" : "";
  text += summary_of(request).text;
  text += fmt::format("after step {} on {}:\n", request.steps,
                      request.problem.data ? runs.problem : printable(runs.subject));
  for (std::size_t k = 0; k < runs.each.size(); ++k) {
    text += is_alone ? "\n" : fmt::format("\n({}) {}\n", k + 1, runs.each[k].rule);
    text += result_text(runs.each[k]);
  }
  for (const std::string& caveat : caveats_of(runs)) text += "Note: " + caveat + ".\n";
  return text;
}

std::string to_json(const Runs& runs) {
  const bool is_alone = runs.each.size() == 1;
  Json object;
  if (is_alone) object["rule"] = runs.each[0].rule;
  object["problem"] = runs.problem;
  object["steps"] = runs.shared().steps;
  object["digits"] = runs.shared().digits;
  if (is_alone) object.update(result_json(runs.each[0].solution));
  object.update(summary_of(runs.shared()).json);
  for (const RuleRun& run : runs.each) {
    Json entry{{"rule", run.rule}, {"label", run.label}};
    entry.update(result_json(run.solution));
    object["runs"].push_back(entry);
  }
  if (const auto caveats = caveats_of(runs); !caveats.empty()) object["caveats"] = caveats;
  return io::on_one_line(object);
}

}  // namespace truestep::solving
