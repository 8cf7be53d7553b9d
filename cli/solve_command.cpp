#include <fmt/format.h>

#include <filesystem>

#include "truestep/cli/commands.h"
#include "truestep/cli/descent_figure.h"
#include "truestep/cli/json_line.h"
#include "truestep/cli/progress.h"
#include "truestep/io/bytes.h"
#include "truestep/io/libsvm.h"
#include "truestep/io/text_lines.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/reference/solve.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/rule_values.h"
#include "truestep/rules/text.h"

namespace truestep::cli {
namespace {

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
                                  .digits = arguments.digits,
                                  .curve = arguments.figure.any()};
  if (adds_a_profile(request.rule)) {
    throw InputError(
        "solve computes the exact rule, so it takes no arithmetic profile and no codec");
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
  reading("--data", [&] {
    if (!arguments.data) return;
    request.problem.data = std::make_shared<Dataset>(io::read_libsvm(*arguments.data));
  });
  return request;
}

/// How the file was read.
struct DataSummary {
  std::string text;
  Json json;
};

DataSummary summary_of(const Dataset& data, reference::ProblemKind kind) {
  using oracle::counted;
  DataSummary summary{
      fmt::format("{} and {}; x[0] belongs to index {}.", counted(data.rows.size(), "row"),
                  counted(data.columns, "feature"), data.first_index),
      {{"rows", data.rows.size()}, {"features", data.columns}, {"first_index", data.first_index}}};
  if (kind != reference::ProblemKind::logistic) return summary;
  const auto add = [&](const char* key, const std::optional<Number>& label, const char* sign) {
    summary.json[key] = label ? Json(label->text()) : Json();
    if (label) summary.text += fmt::format(" Label {} is {}.", label->text(), sign);
  };
  const Classes classes = classes_of(data);
  add("positive_label", classes.positive, "+1");
  add("negative_label", classes.negative, "-1");
  return summary;
}

void require_figure_files(const SolveArguments& arguments) {
  std::vector<std::string> inputs;
  if (arguments.data) inputs.push_back(*arguments.data);
  if (arguments.step_sizes) inputs.push_back(*arguments.step_sizes);
  require_writable(arguments.figure, inputs);
}

io::Figure figure_of(const SolveArguments& arguments, const reference::SolveRequest& request,
                     const reference::Solution& solution) {
  const std::string rule = to_short_string(request.rule);
  const std::string name = rule.substr(0, rule.find(' '));
  std::string title =
      fmt::format("{} on {}", name, kProblems[static_cast<std::size_t>(request.problem.kind)]);
  if (arguments.data) title += ", " + std::filesystem::path(*arguments.data).filename().string();
  std::string subtitle = rule;
  if (arguments.step_sizes) subtitle += ", with step sizes from a file";
  if (arguments.batch != 0) {
    subtitle += fmt::format(", in batches of {} with seed {}", arguments.batch, arguments.seed);
  }
  subtitle += fmt::format(". Computed at {} digits.", solution.confirming_digits);
  return descent_figure(solution.curve, name, title, subtitle);
}

/// The progress line is gone when this returns or throws.
reference::Solution solve_with_progress(reference::SolveRequest request) {
  request.progress = terminal_progress();
  return reference::solve(request);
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
  require_figure_files(arguments);
  const reference::SolveRequest request = request_from(arguments);
  std::optional<DataSummary> data;
  reading("--data", [&] {
    if (request.problem.data) data = summary_of(*request.problem.data, request.problem.kind);
  });
  const reference::Solution solution = solve_with_progress(request);
  if (request.curve) write_figure(arguments.figure, figure_of(arguments, request, solution));
  const std::string rule = to_short_string(request.rule);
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
    if (data) object["data"] = data->json;
    return {line_of(object)};
  }
  std::string text = rule + "\n";
  if (data) text += "The data have " + data->text + "\n";
  text += fmt::format("after step {} on {}:\n\n", request.steps, arguments.problem);
  text += vector_text("x", solution.x) + vector_text("f(x)", {solution.value}) +
          vector_text("average", solution.average);
  text += fmt::format("\nThe {} digits are tested: runs at {} and {} digits agree on them.\n",
                      request.digits, solution.working_digits, solution.confirming_digits);
  if (solution.zero_exponent)
    text += fmt::format("0 is zero, or below 1e{}.\n", *solution.zero_exponent);
  return {text};
}

}  // namespace truestep::cli
