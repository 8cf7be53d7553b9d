#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <span>

#include "truestep/cli/commands.h"
#include "truestep/cli/json_line.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::cli {
namespace {

constexpr std::int64_t kMany = 1'000'000'000'000;

CLI::Validator from(std::int64_t least, std::int64_t most) {
  return CLI::Range(least, most).description("");
}

CLI::App* add_check(CLI::App& app, CheckArguments& arguments) {
  CLI::App* command = app.add_subcommand("check", "Judge a recorded trace against a rule");
  command
      ->add_option("trace", arguments.trace,
                   "A .safetensors, .npz or .csv file, or a folder of .npy files")
      ->required();
  command->add_option("--rule", arguments.rule,
                      "Such as 'torch.adamw lr=1e-3'; by default, the one in the trace's metadata");
  command->add_option("--dtype", arguments.dtype,
                      "How the parameters were stored: float64, float32, bfloat16 or float16");
  command->add_flag("--strict", arguments.strict, "A pass must also rule out every sibling rule");
  return command;
}

CLI::App* add_solve(CLI::App& app, SolveArguments& arguments) {
  CLI::App* command = app.add_subcommand("solve", "Run a rule exactly on a small problem");
  command->add_option("--rule", arguments.rule, "Such as 'paper.adagrad lr=1'")->required();
  command
      ->add_option("--problem", arguments.problem, "quartic, quadratic, least-squares or logistic")
      ->capture_default_str();
  command->add_option("--data", arguments.data, "A LIBSVM file, for logistic or least-squares");
  command->add_option("--steps", arguments.steps)->check(from(0, kMany))->capture_default_str();
  command->add_option("--digits", arguments.digits, "Significant digits to print")
      ->check(from(1, 100'000))
      ->capture_default_str();
  command->add_option("--start", arguments.start, "The first iterate: one number, or a,b,...");
  command->add_option("--dimension", arguments.dimension)->check(from(1, 10'000));
  command->add_option("--step-sizes", arguments.step_sizes, "A file with one lr per line and step");
  command->add_option("--rows", arguments.rows, "Least squares: rows of A")
      ->check(from(1, 100'000));
  command->add_option("--batch", arguments.batch, "Rows drawn for each step")
      ->check(from(1, 100'000));
  command->add_option("--seed", arguments.seed, "For the batches, and for A and b without --data")
      ->check(from(0, kMany));
  command->add_option("--plot", arguments.figure.plot, "An SVG file for f(x_t) against t");
  command->add_option("--csv", arguments.figure.csv, "A CSV file for the same points");
  return command;
}

std::vector<CLI::Option*> add_subject(CLI::App* command, SubjectArguments& arguments,
                                      const std::string& rule_help) {
  return {
      command->add_option("--rule", arguments.rule, rule_help),
      command->add_option("--builtin", arguments.builtin,
                          "Who takes the steps: reference (the default), cpu, or cuda, which "
                          "is emulated on the host"),
      command->add_option("--dtype", arguments.dtype,
                          "The subject's format; by default float32, or for the reference none")};
}

CLI::App* add_claims(CLI::App& app, ClaimsArguments& arguments) {
  CLI::App* command = app.add_subcommand("claims", "Check the theorems as properties");
  command->add_option("id", arguments.ids, "Claims to show in full; by default a line for each");
  std::vector<CLI::Option*> of_a_run =
      add_subject(command, arguments.subject, "Check the claims that are about this rule");
  of_a_run.insert(
      of_a_run.end(),
      {command->add_option("--seed", arguments.seed, "For the generated cases and the sampled runs")
           ->check(from(0, kMany))
           ->capture_default_str(),
       command->add_option("--cases", arguments.cases, "Generated cases for each claim")
           ->check(from(1, kMany))
           ->capture_default_str(),
       command->add_option("--junit", arguments.junit, "An XML file for a CI server")});
  for (CLI::Option* listing :
       {command->add_flag("--list", arguments.list, "State the claims without running them"),
        command->add_flag("--markdown", arguments.markdown, "The same, as a table")}) {
    for (CLI::Option* option : of_a_run) listing->excludes(option);
  }
  return command;
}

CLI::App* add_reproduce(CLI::App& app, ReproduceArguments& arguments) {
  CLI::App* command = app.add_subcommand("reproduce", "Run a counterexample or an experiment");
  command->add_option("id", arguments.id, "Such as reddi-synthetic; leave it out for the list");
  add_subject(command, arguments.subject, "Look for a counterexample to this rule");
  command->add_option("--steps", arguments.steps, "The length of the runs")->check(from(1, kMany));
  command->add_option("--seed", arguments.seed, "For runs on random gradients")
      ->check(from(0, kMany))
      ->capture_default_str();
  command->add_option("--plot", arguments.figure.plot, "An SVG file for the picture");
  command->add_option("--csv", arguments.figure.csv, "A CSV file for its points");
  return command;
}

std::string usage_advice(const CLI::App& app, const CLI::ParseError& error) {
  if (app.get_subcommands().empty()) {
    const std::vector<std::string> words = app.remaining();
    std::vector<std::string> names;
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
    if (words.empty()) return "name a command: " + join(names, ", ");
    return "unknown command " + quote(words[0]) + "; did you mean " + nearest(words[0], names) +
           "?";
  }
  const bool extras = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
  return printable(error.what()) + (extras ? "; a rule with settings needs quotes around it" : "") +
         " (see --help)";
}

Outcome dispatch(int argc, char** argv, bool json) {
  CLI::App app("Does this optimizer compute the update that it claims?", "truestep");
  app.set_version_flag("--version", "truestep " TRUESTEP_VERSION);
  app.footer(
      "Exit codes: 0 pass, 1 fail, 2 bad usage or input, 3 inconclusive, 4 our own failure.");
  app.require_subcommand(1);

  CheckArguments check_arguments;
  SolveArguments solve_arguments;
  ClaimsArguments claims_arguments;
  ReproduceArguments reproduce_arguments;
  std::vector<std::string> rule_words;
  CLI::App* check_command = add_check(app, check_arguments);
  CLI::App* rules_command = app.add_subcommand("rules", "List the rules, or print one's equations");
  rules_command->add_option("rule", rule_words, "A name, with settings if you like");
  CLI::App* solve_command = add_solve(app, solve_arguments);
  CLI::App* claims_command = add_claims(app, claims_arguments);
  CLI::App* reproduce_command = add_reproduce(app, reproduce_arguments);
  for (CLI::App* command :
       {&app, check_command, rules_command, solve_command, claims_command, reproduce_command}) {
    command->add_flag("--json")->description("Print one JSON object")->disable_flag_override();
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {  // --help or --version
    std::ostringstream text;
    app.exit(request, text);
    return {text.str()};
  } catch (const CLI::ParseError& error) {
    throw InputError(usage_advice(app, error));
  }
  if (check_command->parsed()) return check(check_arguments, json);
  if (solve_command->parsed()) return solve(solve_arguments, json);
  if (claims_command->parsed()) return claims(claims_arguments, json);
  if (reproduce_command->parsed()) return reproduce(reproduce_arguments, json);
  return rules(rule_words.empty() ? std::nullopt : std::optional(join(rule_words, " ")), json);
}

Outcome complain(const std::string& message, Exit code, bool json) {
  std::cerr << "truestep: " << message << '\n';
  return {json ? line_of({{"error", message}}) : "", code};
}

Outcome run(int argc, char** argv) {
  // Read before parsing, since a usage error must be JSON too.
  const bool json = std::ranges::count(std::span(argv, argc), std::string_view("--json")) > 0;
  try {
    return dispatch(argc, argv, json);
  } catch (const InputError& error) {
    return complain(error.what(), Exit::bad_input, json);
  } catch (const std::exception& error) {
    return complain(std::string("internal error: ") + error.what(), Exit::internal, json);
  }
}

}  // namespace
}  // namespace truestep::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting fails
  const truestep::cli::Outcome outcome = truestep::cli::run(argc, argv);
  if (std::cout << outcome.output << std::flush) return static_cast<int>(outcome.code);
  std::cerr << "truestep: cannot write to standard output\n";
  return static_cast<int>(truestep::cli::Exit::internal);
}
