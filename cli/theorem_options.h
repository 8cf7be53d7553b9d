#pragma once

// The options of the commands that study a rule: solve, claims, reproduce and refute.

#include "truestep/cli/options.h"

namespace truestep::cli {

inline CLI::App* add_solve(CLI::App& app, SolveArguments& arguments) {
  CLI::App* command =
      app.add_subcommand("solve", "Run rules on a small problem, in high precision");
  solving::Arguments& task = arguments.task;
  command
      ->add_option("--rule", task.rules, "Such as 'paper.adagrad lr=1'; repeat it to compare rules")
      ->required()
      ->allow_extra_args(false);
  command->add_option("--problem", task.problem,
                      "A built-in function to minimise: quartic (the default), quadratic, "
                      "least-squares or logistic");
  command->add_option(
      "--objective", task.objective,
      "Your own function to minimise, such as 'sum((x - 1)^4)' or 'x1^2 + x1 * x2'");
  command->add_option("--gradients", task.gradients,
                      "In place of a function, a file with one gradient per line; it is repeated");
  command->add_option("--noise", task.noise, "The standard deviation of noise in each gradient");
  command->add_option("--data", task.data,
                      "A data set in the LIBSVM format, for logistic or least-squares");
  command
      ->add_option("--steps", task.steps,
                   "How many steps to take; by default 100, or all of a longer file of gradients")
      ->check(from(0, kMany));
  command->add_option("--digits", task.digits, "Significant digits to print")
      ->check(from(1, 100'000))
      ->capture_default_str();
  command->add_option("--start", task.start,
                      "The starting point: one number for every coordinate, or a list such as 3,4");
  command->add_option("--dimension", task.dimension, "How many coordinates x has")
      ->check(from(1, 10'000));
  command->add_option("--step-sizes", task.step_sizes,
                      "A file with each step's learning rate, one per line");
  command
      ->add_option("--rows", task.rows, "How many random rows least-squares makes, without --data")
      ->check(from(1, 100'000));
  command
      ->add_option("--batch", task.batch,
                   "How many rows each step draws at random; by default it uses all")
      ->check(from(1, 100'000));
  command->add_option("--seed", task.seed, "Seeds the noise, the batches and the random rows")
      ->check(from(0, kMany));
  command->add_option("--plot", arguments.figure.plot,
                      "Draw the function's values, x and the step sizes in this SVG file");
  command->add_option("--csv", arguments.figure.csv, "Write the same points to this CSV file");
  return command;
}

inline CLI::App* add_claims(CLI::App& app, ClaimsArguments& arguments) {
  CLI::App* command = app.add_subcommand(
      "claims", "Test published theorems about optimizers on generated problems");
  command->add_option(
      "id", arguments.ids,
      "The claims to try, by their names in --list; by default all, with a line for each");
  std::vector<CLI::Option*> of_a_run =
      add_subject(command, arguments.subject,
                  "Try the claims that apply to this rule, and any in its .rule file");
  of_a_run.insert(
      of_a_run.end(),
      {command
           ->add_option("--seed", arguments.seed,
                        "Seeds the generated problems and the random runs")
           ->check(from(0, kMany))
           ->capture_default_str(),
       command
           ->add_option("--cases", arguments.cases, "How many problems to generate for each claim")
           ->check(from(1, kMany))
           ->capture_default_str(),
       command->add_option("--junit", arguments.junit,
                           "Write the results to this JUnit XML file, for a CI server")});
  for (CLI::Option* listing :
       {command->add_flag("--list", arguments.list, "State the claims without running them"),
        command->add_flag("--markdown", arguments.markdown,
                          "The same as --list, as a Markdown table")}) {
    for (CLI::Option* option : of_a_run) listing->excludes(option);
  }
  return command;
}

inline CLI::App* add_reproduce(CLI::App& app, ReproduceArguments& arguments) {
  CLI::App* command =
      app.add_subcommand("reproduce", "Run a published counterexample or experiment");
  command->add_option("id", arguments.id,
                      "Which one, such as reddi-synthetic; leave it out for the list");
  add_subject(command, arguments.subject,
              "Fit the counterexample to this rule, in place of the published one");
  command->add_option("--steps", arguments.steps, "How many steps each run takes")
      ->check(from(1, kMany));
  command->add_option("--seed", arguments.seed, "Seeds the random gradients")
      ->check(from(0, kMany))
      ->capture_default_str();
  command->add_option("--plot", arguments.figure.plot, "Draw the run in this SVG file");
  command->add_option("--csv", arguments.figure.csv, "Write the picture's points to this CSV file");
  return command;
}

inline CLI::App* add_refute(CLI::App& app, RefuteArguments& arguments) {
  CLI::App* command =
      app.add_subcommand("refute", "Look for a convex problem on which a rule goes the wrong way");
  command->add_option("--rule", arguments.rule, "A name or a .rule file, with its settings");
  CLI::Option* plot =
      command->add_option("--plot", arguments.figure.plot, "Draw the run in this SVG file");
  CLI::Option* map = command->add_flag(
      "--map", arguments.map,
      "Search at each of 64 pairs of beta1 and beta2, and give the smallest problem for each");
  CLI::Option* table = command->add_flag(
      "--table", arguments.table,
      "Search for every named rule at its defaults, and print a Markdown table; it takes minutes");
  table->excludes(map, plot);
  for (CLI::Option* of_one_search :
       {command->add_option("--csv", arguments.figure.csv,
                            "Write the picture's points to this CSV file"),
        command->add_option(
            "--certificate", arguments.certificate,
            "Write a proof of the result to this .v file, for the Coq proof checker"),
        command->add_option(
            "--save", arguments.save,
            "Write the repeating gradients to this text file, for solve --gradients"),
        command->add_flag("--random", arguments.random, "Try only independent random gradients"),
        command->add_option("--seed", arguments.seed, "Seeds the random gradients")
            ->check(from(0, kMany))
            ->capture_default_str()}) {
    of_one_search->excludes(map, table);
  }
  return command;
}

}  // namespace truestep::cli
