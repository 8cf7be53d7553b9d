#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <functional>
#include <iostream>

#include "truestep/cli/commands.h"
#include "truestep/cli/help.h"
#include "truestep/cli/help_formatter.h"
#include "truestep/cli/json_line.h"
#include "truestep/cli/options.h"
#include "truestep/cli/theorem_options.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_to_solve.h"
#include "truestep/rules/text.h"

namespace truestep::cli {
namespace {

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

/// Adds that the rule's dialect was never run against its library, if so.
Outcome with_caveat(Outcome outcome, const std::optional<std::string>& rule, bool json) {
  const std::string caveat = rule ? dialect_of(parse_rule_to_solve(*rule).rule).caveat() : "";
  if (caveat.empty()) return outcome;
  if (!json) return {outcome.output + "Note: " + caveat + ".\n", outcome.code};
  Json object = Json::parse(outcome.output);
  object["caveats"] = {caveat};
  return {line_of(object), outcome.code};
}

/// Every command's arguments, and what runs it.
class Commands {
 public:
  Commands(CLI::App& app, bool json) {
    add(add_check(app, check_), [=, this] { return check(check_, json); });
    add(
        add_probe(app, probe_), [=, this] { return probe(probe_, json); }, &probe_.subject);
    add(add_vectors(app, vectors_),
        [=, this] { return with_caveat(vectors(vectors_, json), vectors_.rule, json); });
    add(
        add_identify(app, identify_), [=, this] { return identify(identify_, json); },
        &identify_.subject);
    CLI::App* diff_command =
        app.add_subcommand("diff", "Say how two rules differ, and how to make the second match");
    diff_command->add_option("rules", words_, "Two rules, each in quotes if it has settings")
        ->required();
    add(diff_command, [=, this] {
      if (words_.size() != 2)
        throw InputError("diff takes two rules; one with settings needs quotes around it");
      return diff(words_[0], words_[1], json);
    });
    CLI::App* rules_command =
        app.add_subcommand("rules", "List the rules, or print one's equations");
    rules_command->add_option(
        "rule", words_, "A name or a .rule file, with any settings; leave it out for the list");
    rules_command->add_flag("--formula", as_formula_,
                            "Print the rule as a .rule file, which you can edit");
    add(rules_command, [=, this] {
      const auto rule = words_.empty() ? std::nullopt : std::optional(join(words_, " "));
      if (as_formula_) return rule_as_formula(rule, json);
      return with_caveat(rules(rule, json), rule, json);
    });
    add(add_solve(app, solve_), [=, this] { return solve(solve_, json); });
    add(
        add_claims(app, claims_),
        [=, this] { return with_caveat(claims(claims_, json), claims_.subject.rule, json); },
        &claims_.subject);
    add(
        add_reproduce(app, reproduce_),
        [=, this] {
          return with_caveat(reproduce(reproduce_, json), reproduce_.subject.rule, json);
        },
        &reproduce_.subject);
    add(add_refute(app, refute_),
        [=, this] { return with_caveat(refute(refute_, json), refute_.rule, json); });
    CLI::App* serve_command =
        app.add_subcommand("serve", "Run a shared library's optimizer as a program");
    serve_command
        ->add_option("--library", library_, "A shared library that exports truestep_get_subject")
        ->required();
    add(serve_command, [this] { return serve(library_); });
  }

  /// Takes the words after -- off the arguments, if the command has a subject.
  void take_subject_command(std::vector<std::string>& arguments) {
    const auto dashes = std::ranges::find(arguments, "--");
    const auto name = std::find_if(arguments.begin(), dashes,
                                   [](const std::string& word) { return !word.starts_with('-'); });
    for (const Entry& entry : entries_) {
      if (dashes == arguments.end() || name == dashes || entry.subject == nullptr ||
          entry.app->get_name() != *name)
        continue;
      entry.subject->command.emplace(dashes + 1, arguments.end());
      arguments.erase(dashes, arguments.end());
      return;
    }
  }

  [[nodiscard]] Outcome run() const {
    return std::ranges::find_if(entries_, [](const Entry& entry) { return entry.app->parsed(); })
        ->run();
  }

 private:
  struct Entry {
    CLI::App* app;
    std::function<Outcome()> run;
    SubjectArguments* subject;
  };

  void add(CLI::App* app, std::function<Outcome()> run, SubjectArguments* subject = nullptr) {
    add_json_flag(app);
    app->footer(help_footer(app->get_name()));
    entries_.push_back({app, std::move(run), subject});
  }

  CheckArguments check_;
  ProbeArguments probe_;
  VectorsArguments vectors_;
  IdentifyArguments identify_;
  SolveArguments solve_;
  ClaimsArguments claims_;
  ReproduceArguments reproduce_;
  RefuteArguments refute_;
  std::vector<std::string> words_;
  bool as_formula_ = false;
  std::string library_;
  std::vector<Entry> entries_;
};

Outcome dispatch(std::vector<std::string> arguments, bool json) {
  CLI::App app("Does this optimizer compute the update that it claims?", "truestep");
  app.set_version_flag("--version", "truestep " TRUESTEP_VERSION);
  app.formatter(std::make_shared<HelpFormatter>());
  app.footer(help_footer(""));
  app.require_subcommand(1);
  add_json_flag(&app);
  Commands commands(app, json);
  commands.take_subject_command(arguments);
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {  // --help or --version
    std::ostringstream text;
    app.exit(request, text);
    return {text.str()};
  } catch (const CLI::ParseError& error) {
    throw InputError(usage_advice(app, error));
  }
  return commands.run();
}

Outcome complain(const std::string& message, Exit code, bool json) {
  std::cerr << "truestep: " << message << '\n';
  return {json ? line_of({{"error", message}}) : "", code};
}

Outcome run(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  // Read before parsing, since a usage error must be JSON too. What follows -- is not ours.
  const bool json = std::count(arguments.begin(), std::ranges::find(arguments, "--"), "--json") > 0;
  try {
    return dispatch(arguments, json);
  } catch (const InputError& error) {
    return complain(error.what(), Exit::bad_input, json);
  } catch (const std::bad_alloc&) {
    return complain("there is not enough memory for this input", Exit::internal, json);
  } catch (const std::exception& error) {
    return complain(std::string("internal error: ") + error.what(), Exit::internal, json);
  }
}

}  // namespace
}  // namespace truestep::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting fails
  std::signal(SIGXFSZ, SIG_IGN);   // a limit on file size then gives an error, as a full disk does
  const truestep::cli::Outcome outcome = truestep::cli::run(argc, argv);
  if (std::cout << outcome.output << std::flush) return static_cast<int>(outcome.code);
  std::cerr << "truestep: cannot write to standard output\n";
  return static_cast<int>(truestep::cli::Exit::internal);
}
