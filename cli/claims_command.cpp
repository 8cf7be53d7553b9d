#include <fmt/format.h>

#include "truestep/cli/commands.h"
#include "truestep/cli/progress.h"
#include "truestep/io/atomic_file.h"
#include "truestep/properties/conjectures/agenda.h"
#include "truestep/properties/report.h"
#include "truestep/rules/shell_word.h"

namespace truestep::cli {

Outcome claims(const ClaimsArguments& arguments, bool json) {
  const properties::conjectures::Agenda agenda(arguments.ids, arguments.subject.rule);
  const std::vector<const properties::Claim*>& chosen = agenda.registered();
  if (arguments.markdown && json) throw InputError("choose one of --markdown and --json");
  if (arguments.markdown) return {list_as_markdown(chosen)};
  if (arguments.list) return {json ? list_as_json(chosen) + "\n" : list_as_text(chosen)};
  const ChosenSubject subject(arguments.subject);
  if (arguments.junit) require_output("--junit", *arguments.junit, arguments.subject.files());

  properties::SuiteReport report{
      .options = {subject.implementation(), static_cast<std::uint64_t>(arguments.seed),
                  arguments.cases, subject.kernels(), terminal_progress()},
      .replay = [&](const std::string& id) {
        return fmt::format("truestep claims {} --seed {} --cases {}{}", id, arguments.seed,
                           arguments.cases, subject.arguments());
      }};
  report.outcomes = check_claims(chosen, report.options);
  report.findings = agenda.findings(report.options, [&](const std::string& id) {
    const std::optional<std::string>& dtype = arguments.subject.dtype;
    const bool needs_a_dtype = adds_a_profile(subject.implementation().rule.value());
    return fmt::format("truestep claims {} --seed {} --cases {} --rule{}{}", id, arguments.seed,
                       arguments.cases, shell_word(arguments.subject.rule.value()),
                       needs_a_dtype ? " --dtype" + shell_word(dtype.value_or("float32")) : "");
  });
  if (arguments.junit) io::write_text(*arguments.junit, to_junit(to_test_suite(report)));
  return {json ? to_json(report) + "\n" : to_text(report, !arguments.ids.empty()),
          static_cast<Exit>(exit_code(report.verdict()))};
}

}  // namespace truestep::cli
