#include "truestep/properties/solving/task.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "truestep/io/arrays/gradient_file.h"
#include "truestep/io/arrays/libsvm.h"
#include "truestep/io/text/text_lines.h"
#include "truestep/rules/formula/objective.h"
#include "truestep/rules/rule_to_solve.h"
#include "truestep/rules/rule_values.h"
#include "truestep/rules/text.h"

namespace truestep::solving {
namespace {

using reference::ProblemKind;

constexpr std::array<std::string_view, 4> kProblems{"quartic", "quadratic", "least-squares",
                                                    "logistic"};

std::vector<Number> read_step_sizes(const std::string& path) {
  std::vector<Number> step_sizes;
  io::for_each_line(*io::open_file(path), [&](const io::Line& line) {
    const std::string_view text = trim(line.text);
    if (!text.empty()) validate(Setting::lr, step_sizes.emplace_back(Number::decimal(text)));
    return true;
  });
  if (step_sizes.empty()) throw InputError("the file has no step sizes");
  return step_sizes;
}

/// Calls `read` if the option was given, and names the option in any complaint.
template <class Read>
void reading(const char* option, const std::optional<std::string>& given, const Read& read) {
  try {
    if (given) read(*given);
  } catch (const InputError& error) {
    throw InputError(fmt::format("in {}: {}", option, error.what()));
  }
}

reference::ProblemSpec problem_from(const Arguments& arguments) {
  const bool has_gradients = arguments.gradients || arguments.gradient_list;
  if (int{arguments.problem.has_value()} + int{arguments.objective.has_value()} +
          int{has_gradients} >
      1)
    throw InputError("--problem, --objective and --gradients each say what f is; give only one");
  reference::ProblemSpec problem{.dimension = arguments.dimension,
                                 .rows = arguments.rows,
                                 .batch = arguments.batch,
                                 .seed = static_cast<std::uint64_t>(arguments.seed),
                                 .gradients = arguments.gradient_list};
  reading("--problem", arguments.problem, [&](const std::string& name) {
    problem.kind = static_cast<ProblemKind>(rule_values::choice(name, kProblems));
  });
  reading("--start", arguments.start, [&](const std::string& text) {
    for (const std::string& item : rule_values::list(text))
      problem.start.push_back(Number::decimal(item));
  });
  reading("--noise", arguments.noise,
          [&](const std::string& text) { problem.noise = Number::decimal(text); });
  reading("--data", arguments.data, [&](const std::string& path) {
    problem.data = std::make_shared<Dataset>(io::read_libsvm(path));
    if (problem.kind == ProblemKind::logistic) classes_of(*problem.data);
  });
  reading("--gradients", arguments.gradients, [&](const std::string& path) {
    problem.gradients = std::make_shared<GradientList>(
        io::read_gradients(path, problem.dimension > 1 || problem.start.size() > 1));
  });
  if (has_gradients) problem.kind = ProblemKind::gradients;
  if (arguments.objective) {
    problem.kind = ProblemKind::objective;
    problem.objective = std::make_shared<formula::Objective>(*arguments.objective);
  }
  return problem;
}

reference::SolveRequest request_from(const Arguments& arguments) {
  reference::SolveRequest request{.problem = problem_from(arguments),
                                  .digits = arguments.digits,
                                  .step_sizes = arguments.step_size_list};
  if (const auto& list = request.problem.gradients)
    request.steps = std::max(request.steps, list->steps());
  request.steps = arguments.steps.value_or(request.steps);
  for (const Number& lr : request.step_sizes) validate(Setting::lr, lr);
  reading("--step-sizes", arguments.step_sizes,
          [&](const std::string& path) { request.step_sizes = read_step_sizes(path); });
  return request;
}

/// Each rule's name. Among several, it has its lr, the words that its namesakes do not all have,
/// and its number where even those are the same.
void give_labels(std::vector<RuleRun>& runs) {
  std::vector<std::string> names, labels;
  std::vector<std::vector<std::string>> words;
  for (const RuleRun& run : runs) {
    names.emplace_back(run.request.full_matrix ? kFullAdaGrad : run.request.rule.dialect);
    words.push_back(split(std::string_view(run.rule).substr(names.back().size()), ' '));
  }
  for (std::size_t k = 0; k < runs.size(); ++k) {
    labels.push_back(names[k]);
    for (const std::string& word : words[k]) {
      bool tells = runs.size() > 1 && word.starts_with("lr=") && runs[k].request.step_sizes.empty();
      for (std::size_t j = 0; j < runs.size(); ++j)
        tells |= names[j] == names[k] && std::ranges::count(words[j], word) == 0;
      if (tells) labels[k] += " " + word;
    }
  }
  for (std::size_t k = 0; k < runs.size(); ++k) {
    runs[k].label = labels[k];
    if (std::ranges::count(labels, labels[k]) > 1) runs[k].label += fmt::format(" ({})", k + 1);
  }
}

void name_the_problem(Runs& runs, const Arguments& arguments) {
  const reference::ProblemSpec& problem = runs.shared().problem;
  runs.problem = problem.objective   ? "objective"
                 : problem.gradients ? "gradients"
                                     : kProblems.at(static_cast<std::size_t>(problem.kind));
  runs.subject = problem.objective   ? problem.objective->text()
                 : problem.gradients ? "given gradients"
                                     : runs.problem;
  if (const auto& file = arguments.data ? arguments.data : arguments.gradients)
    runs.subject += ", " + std::filesystem::path(*file).filename().string();
}

void require_a_result(const std::vector<RuleRun>& runs) {
  std::vector<std::string> failures;
  bool are_alike = true;
  for (const RuleRun& run : runs) {
    if (run.solution.failure.empty()) return;
    are_alike &= run.solution.failure == runs[0].solution.failure;
    failures.push_back("For " + printable(run.label) + ", " + run.solution.failure);
  }
  throw InputError(are_alike ? runs[0].solution.failure
                             : "no rule has a result. " + join(failures, ". "));
}

}  // namespace

Runs run_rules(const Arguments& arguments, bool with_curves, const Progress& progress) {
  if (arguments.rules.empty()) throw InputError("solve needs a rule, such as 'paper.adagrad lr=1'");
  std::vector<RuleToSolve> rules;
  for (const std::string& text : arguments.rules) {
    if (!adds_a_profile(rules.emplace_back(parse_rule_to_solve(text)).rule)) continue;
    throw InputError(
        "solve computes the exact rule, so it takes no arithmetic profile and no codec");
  }
  reference::SolveRequest request = request_from(arguments);
  request.curve = with_curves;
  Runs runs;
  for (const RuleToSolve& rule : rules) {
    request.rule = rule.rule;
    request.full_matrix = rule.full_matrix;
    reference::require_solvable(request);
    runs.each.push_back({.rule = rule.text(), .request = request});
  }
  give_labels(runs.each);
  name_the_problem(runs, arguments);
  for (RuleRun& run : runs.each) {
    run.request.progress = [&](std::string_view task, double done) {
      if (progress)
        progress(rules.size() == 1 ? task : fmt::format("{}, {}", task, run.label), done);
    };
    run.solution = reference::try_to_solve(run.request);
    run.request.progress = nullptr;
  }
  require_a_result(runs.each);
  return runs;
}

}  // namespace truestep::solving
