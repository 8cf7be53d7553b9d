#pragma once

// Each function declares one command's options, which parsing writes into `arguments`.

#include <CLI/CLI.hpp>

#include "truestep/cli/commands.h"

namespace truestep::cli {

inline constexpr std::int64_t kMany = 1'000'000'000'000;

inline CLI::Validator from(std::int64_t least, std::int64_t most) {
  return CLI::Range(least, most).description("");
}

inline void add_report_files(CLI::App* command, ReportFiles& files) {
  command->add_flag("--details", files.details, "Also list all that was and was not covered");
  command
      ->add_option("--allow", files.allow,
                   "The id of a known cause or case; exits 0 if nothing else is wrong. Repeat it")
      ->allow_extra_args(false);
  command->add_option("--html", files.html, "A page with the report, and plots of the errors");
  command->add_option("--markdown", files.markdown, "A file for a CI job's summary");
  command->add_option("--junit", files.junit, "An XML file for a CI server");
  command->add_option("--save", files.save, "A .safetensors file for the smallest case that fails");
  command->add_option("--certificate", files.certificate, "A .v file that proves a fail in Coq");
}

inline CLI::App* add_check(CLI::App& app, CheckArguments& arguments) {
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
  command->add_option("--outputs", arguments.outputs,
                      "A file with new_param, if the trace is test vectors");
  add_report_files(command, arguments.files);
  return command;
}

inline CLI::App* add_solve(CLI::App& app, SolveArguments& arguments) {
  CLI::App* command = app.add_subcommand("solve", "Run rules exactly on a small problem");
  solving::Arguments& task = arguments.task;
  command
      ->add_option("--rule", task.rules, "Such as 'paper.adagrad lr=1'; repeat it to compare rules")
      ->required()
      ->allow_extra_args(false);
  command->add_option("--problem", task.problem,
                      "quartic (the default), quadratic, least-squares or logistic");
  command->add_option("--objective", task.objective,
                      "Your own f, such as 'sum((x - 1)^4)' or 'x1^2 + x1 * x2'");
  command->add_option("--gradients", task.gradients,
                      "A file with one gradient per line, which is repeated");
  command->add_option("--noise", task.noise, "The standard deviation of noise in each gradient");
  command->add_option("--data", task.data, "A LIBSVM file, for logistic or least-squares");
  command->add_option("--steps", task.steps, "By default 100, or all of a longer file of gradients")
      ->check(from(0, kMany));
  command->add_option("--digits", task.digits, "Significant digits to print")
      ->check(from(1, 100'000))
      ->capture_default_str();
  command->add_option("--start", task.start, "The first iterate: one number, or a,b,...");
  command->add_option("--dimension", task.dimension)->check(from(1, 10'000));
  command->add_option("--step-sizes", task.step_sizes, "A file with one lr per line and step");
  command->add_option("--rows", task.rows, "Least squares: rows of A")->check(from(1, 100'000));
  command->add_option("--batch", task.batch, "Rows drawn for each step")->check(from(1, 100'000));
  command->add_option("--seed", task.seed, "For noise, batches, and A and b without --data")
      ->check(from(0, kMany));
  command->add_option("--plot", arguments.figure.plot,
                      "An SVG file for f, the iterates, the step sizes and a path");
  command->add_option("--csv", arguments.figure.csv, "A CSV file for the same points");
  return command;
}

inline std::vector<CLI::Option*> add_subject(CLI::App* command, SubjectArguments& arguments,
                                             const std::string& rule_help) {
  return {
      command->add_option("--rule", arguments.rule, rule_help),
      command->add_option(
          "--builtin", arguments.builtin,
          "A subject of ours: reference, cpu, or cuda, which is emulated on the host"),
      command->add_option(
          "--library", arguments.library,
          "A shared library as the subject; or end with -- COMMAND, which speaks JSON lines"),
      command
          ->add_option("--timeout", arguments.timeout,
                       "Seconds for each answer of a library or command")
          ->check(CLI::Range(1e-3, 1e6).description(""))
          ->capture_default_str(),
      command->add_option("--dtype", arguments.dtype, "The subject's format; by default float32")};
}

inline CLI::App* add_probe(CLI::App& app, ProbeArguments& arguments) {
  CLI::App* command =
      app.add_subcommand("probe", "Drive an implementation through chosen cases, and judge it");
  add_subject(command, arguments.subject, "The rule that the subject claims");
  command->add_option("--seed", arguments.seed, "For the cases' data")
      ->check(from(0, kMany))
      ->capture_default_str();
  command->add_option("--only", arguments.only, "One family, or one case as family/name");
  command
      ->add_option("--shape", arguments.shapes,
                   "A shape that the subject takes, such as 64,32 or any,any; repeat it for each")
      ->allow_extra_args(false);
  command->add_flag("--huge", arguments.huge,
                    "Also a tensor of over 2^31 elements, which takes gigabytes");
  add_report_files(command, arguments.files);
  return command;
}

inline CLI::App* add_vectors(CLI::App& app, VectorsArguments& arguments) {
  CLI::App* command = app.add_subcommand("vectors", "Write single steps with their allowed ranges");
  command->add_option("--rule", arguments.rule, "Such as 'torch.adamw lr=1e-3'")->required();
  command->add_option("-o,--output", arguments.output, "The file, in the safetensors format")
      ->required();
  command->add_option("--dtype", arguments.dtype, "The parameter's format")->capture_default_str();
  command->add_option("--seed", arguments.seed, "For the cases' data")
      ->check(from(0, kMany))
      ->capture_default_str();
  return command;
}

inline CLI::App* add_identify(CLI::App& app, IdentifyArguments& arguments) {
  CLI::App* command =
      app.add_subcommand("identify", "Find the rules that a trace or a subject follows");
  command->add_option("trace", arguments.trace, "A trace, unless a subject is named");
  add_subject(command, arguments.subject,
              "A first guess and a profile; a subject is told this rule");
  return command;
}

inline CLI::App* add_claims(CLI::App& app, ClaimsArguments& arguments) {
  CLI::App* command = app.add_subcommand("claims", "Check the theorems as properties");
  command->add_option("id", arguments.ids, "Claims to show in full; by default a line for each");
  std::vector<CLI::Option*> of_a_run = add_subject(
      command, arguments.subject, "Check this rule's theorems, claim lines and properties");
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

inline CLI::App* add_reproduce(CLI::App& app, ReproduceArguments& arguments) {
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

inline CLI::App* add_refute(CLI::App& app, RefuteArguments& arguments) {
  CLI::App* command =
      app.add_subcommand("refute", "Look for a convex problem on which a rule goes the wrong way");
  command->add_option("--rule", arguments.rule, "A name or a .rule file, with its settings");
  CLI::Option* plot =
      command->add_option("--plot", arguments.figure.plot, "An SVG file for the picture");
  CLI::Option* map = command->add_flag("--map", arguments.map,
                                       "The smallest problem for each of 64 pairs of betas");
  CLI::Option* table = command->add_flag("--table", arguments.table,
                                         "Every named rule at its defaults, in Markdown");
  table->excludes(map, plot);
  for (CLI::Option* of_one_search :
       {command->add_option("--csv", arguments.figure.csv, "A CSV file for the picture's points"),
        command->add_option("--certificate", arguments.certificate,
                            "A .v file that proves it in Coq"),
        command->add_option("--save", arguments.save,
                            "A text file for one period of the gradients"),
        command->add_flag("--random", arguments.random, "Try only independent random gradients"),
        command->add_option("--seed", arguments.seed, "For random gradients")
            ->check(from(0, kMany))
            ->capture_default_str()}) {
    of_one_search->excludes(map, table);
  }
  return command;
}

inline void add_json_flag(CLI::App* command) {
  command->add_flag("--json")->description("Print one JSON object")->disable_flag_override();
}

}  // namespace truestep::cli
