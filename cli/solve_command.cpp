#include <fmt/format.h>

#include "truestep/cli/commands.h"
#include "truestep/cli/json_line.h"
#include "truestep/io/bytes.h"
#include "truestep/reference/solve.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/rule_values.h"
#include "truestep/rules/text.h"

namespace truestep::cli {
namespace {

constexpr std::array<std::string_view, 3> kProblems{"quartic", "quadratic", "least-squares"};

std::vector<Number> read_step_sizes(const std::string& path) {
  const auto file = io::open_file(path);
  std::vector<Number> step_sizes;
  std::size_t number = 0;
  for (const std::string& line : split(file->text(0, file->size()), '\n')) {
    ++number;
    if (line.empty()) continue;
    try {
      validate(Setting::lr, step_sizes.emplace_back(Number::decimal(line)));
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}: {}", number, error.what()));
    }
  }
  if (step_sizes.empty()) throw InputError("the file has no step sizes");
  return step_sizes;
}

/// Calls `read`, and names the option in any complaint.
template <class Read>
void reading(const char* option, const Read& read) {
  try {
    read();
  } catch (const InputError& error) {
    throw InputError(fmt::format("in {}: {}", option, error.what()));
  }
}

reference::SolveRequest request_from(const SolveArguments& arguments) {
  reference::SolveRequest request{.rule = parse_rule(arguments.rule),
                                  .problem = {.dimension = arguments.dimension,
                                              .rows = arguments.rows,
                                              .batch = arguments.batch,
                                              .seed = static_cast<std::uint64_t>(arguments.seed)},
                                  .steps = arguments.steps,
                                  .digits = arguments.digits};
  if (request.rule.profile != Profile{}) {
    throw InputError("solve computes the exact rule, so it takes no arithmetic profile");
  }
  reading("--problem", [&] {
    request.problem.kind =
        static_cast<reference::ProblemKind>(rule_values::choice(arguments.problem, kProblems));
  });
  reading("--start", [&] {
    if (!arguments.start) return;
    for (const std::string& item : rule_values::list(*arguments.start)) {
      request.problem.start.push_back(Number::decimal(item));
    }
  });
  reading("--step-sizes", [&] {
    if (arguments.step_sizes) request.step_sizes = read_step_sizes(*arguments.step_sizes);
  });
  return request;
}

std::string vector_text(std::string_view name, const std::vector<std::string>& entries) {
  std::string text;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::string label =
        entries.size() == 1 ? std::string(name) : fmt::format("{}[{}]", name, i);
    text += fmt::format("{:<12} {}\n", label, entries[i]);
  }
  return text;
}

}  // namespace

Outcome solve(const SolveArguments& arguments, bool json) {
  const reference::SolveRequest request = request_from(arguments);
  const reference::Solution solution = reference::solve(request);
  const std::string rule = to_string(request.rule);
  if (json) {
    Json object{{"rule", rule},
                {"problem", kProblems[static_cast<std::size_t>(request.problem.kind)]},
                {"steps", request.steps},
                {"digits", request.digits},
                {"x", solution.x},
                {"f", solution.value},
                {"average", solution.average},
                {"working_digits", solution.working_digits},
                {"confirming_digits", solution.confirming_digits}};
    if (solution.zero_exponent) object["zero_exponent"] = *solution.zero_exponent;
    return {line_of(object)};
  }
  std::string text =
      fmt::format("{}\nafter step {} on {}:\n\n", rule, request.steps, arguments.problem);
  text += vector_text("x", solution.x) + vector_text("f(x)", {solution.value}) +
          vector_text("average", solution.average);
  text += fmt::format("\nThe {} digits are tested: runs at {} and {} digits agree on them.\n",
                      request.digits, solution.working_digits, solution.confirming_digits);
  if (solution.zero_exponent)
    text += fmt::format("0 is zero, or below 1e{}.\n", *solution.zero_exponent);
  return {text};
}

}  // namespace truestep::cli
