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
  CLI::App* command =
      app.add_subcommand("check", "Check an optimizer's recorded steps against a rule");
  command
      ->add_option("trace", arguments.trace,
                   "The recording: a .safetensors, .npz or .csv file, or a folder of .npy files")
      ->required();
  command->add_option("--rule", arguments.rule,
                      "What the steps should follow, such as 'torch.adamw lr=1e-3'; by default, "
                      "the rule that the file names");
  command->add_option("--dtype", arguments.dtype,
                      "How the optimizer stored its parameters, if the file does not show it: "
                      "float64, float32, bfloat16 or float16");
  command->add_flag("--strict", arguments.strict,
                    "Pass only if the steps also rule out every close variant of the rule, such as "
                    "eps in another place");
  command->add_option(
      "--outputs", arguments.outputs,
      "Your results, as the array new_param, for a file that `truestep vectors` wrote");
  add_report_files(command, arguments.files);
  return command;
}

inline std::vector<CLI::Option*> add_subject(CLI::App* command, SubjectArguments& arguments,
                                             const std::string& rule_help) {
  return {
      command->add_option("--rule", arguments.rule, rule_help),
      command->add_option("--builtin", arguments.builtin,
                          "Run one of truestep's own optimizers: reference (high precision), "
                          "cpu, or cuda (emulated, so it needs no GPU)"),
      command->add_option("--library", arguments.library,
                          "Run the optimizer in this shared library, which exports "
                          "truestep_get_subject. To run a program, end with -- COMMAND instead"),
      command
          ->add_option("--timeout", arguments.timeout,
                       "Seconds to wait for each answer of the library or program")
          ->check(CLI::Range(1e-3, 1e6).description(""))
          ->capture_default_str(),
      command->add_option("--dtype", arguments.dtype,
                          "How the optimizer stores its parameters: float64, float32 (the "
                          "default), bfloat16 or float16")};
}

inline CLI::App* add_probe(CLI::App& app, ProbeArguments& arguments) {
  CLI::App* command =
      app.add_subcommand("probe", "Run an optimizer on chosen inputs, and check it against a rule");
  add_subject(command, arguments.subject, "What the optimizer should compute, such as torch.adamw");
  command->add_option("--seed", arguments.seed, "Seeds the random inputs")
      ->check(from(0, kMany))
      ->capture_default_str();
  command->add_option("--only", arguments.only,
                      "Run only one group of cases, such as formula, or one case, as group/name. "
                      "Such a probe can fail, but not pass");
  command
      ->add_option(
          "--shape", arguments.shapes,
          "A tensor shape that the optimizer accepts, such as 64,32 or any,any; repeat it for each")
      ->allow_extra_args(false);
  command->add_flag("--huge", arguments.huge,
                    "Also try a tensor of over 2^31 elements, which takes gigabytes of memory");
  add_report_files(command, arguments.files);
  return command;
}

inline CLI::App* add_vectors(CLI::App& app, VectorsArguments& arguments) {
  CLI::App* command = app.add_subcommand(
      "vectors", "Write test inputs, with the range that each result must lie in");
  command->add_option("--rule", arguments.rule, "The rule to test, such as 'torch.adamw lr=1e-3'")
      ->required();
  command->add_option("-o,--output", arguments.output, "The .safetensors file to write")
      ->required();
  command
      ->add_option("--dtype", arguments.dtype,
                   "How the parameters are stored: float64, float32, bfloat16 or float16")
      ->capture_default_str();
  command->add_option("--seed", arguments.seed, "Seeds the random inputs")
      ->check(from(0, kMany))
      ->capture_default_str();
  return command;
}

inline CLI::App* add_identify(CLI::App& app, IdentifyArguments& arguments) {
  CLI::App* command =
      app.add_subcommand("identify", "Find which rule a recording or an optimizer follows");
  command->add_option("trace", arguments.trace,
                      "A recording, as for check; leave it out to run an optimizer");
  add_subject(command, arguments.subject,
              "A first guess, with any settings for rounding such as compute=float32. An optimizer "
              "that is run is given this rule's settings");
  return command;
}

inline void add_json_flag(CLI::App* command) {
  command->add_flag("--json")
      ->description("Print one JSON object in place of the text")
      ->disable_flag_override();
}

}  // namespace truestep::cli
