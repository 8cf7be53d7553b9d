#include "truestep/cli/commands.h"
#include "truestep/cli/progress.h"
#include "truestep/io/arrays/torch_file.h"
#include "truestep/oracle/compare/diff.h"
#include "truestep/oracle/compare/identify.h"
#include "truestep/rules/rule_string.h"

namespace truestep::cli {

Outcome identify(const IdentifyArguments& arguments, bool json) {
  const SubjectArguments& named = arguments.subject;
  if (arguments.trace.has_value() == named.names_one())
    throw InputError("name either a trace, or a subject: --builtin, --library or -- COMMAND");
  oracle::IdentifyOptions options{.progress = terminal_progress()};
  if (named.dtype) options.dtype = parse_format(*named.dtype);
  if (named.rule) options.hint = parse_rule(*named.rule);
  oracle::Identification found;
  if (arguments.trace) {
    found = oracle::identify(
        io::read_trace(*arguments.trace, options.progress, {"identify", named.rule, named.dtype}),
        options);
  } else {
    if (named.builtin && !named.rule)
      throw InputError("a built-in subject computes whatever it is told: add --rule");
    const ChosenSubject chosen(named, ChosenSubject::Need::a_subject_of_any_rule);
    found = oracle::identify(*chosen.implementation().subject, options);
  }
  const Exit fits = found.undecided.empty() ? Exit::ok : Exit::inconclusive;
  return {json ? to_json(found) + "\n" : to_text(found), found.explains_all() ? fits : Exit::fail};
}

Outcome diff(const std::string& first, const std::string& second, bool json) {
  const oracle::RuleDiff found = oracle::diff(parse_rule(first), parse_rule(second));
  return {json ? to_json(found) + "\n" : to_text(found),
          found.differences.empty() ? Exit::ok : Exit::fail};
}

}  // namespace truestep::cli
