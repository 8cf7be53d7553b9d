#include "truestep/cli/commands.h"
#include "truestep/oracle/check.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_string.h"

namespace truestep::cli {
namespace {

Rule rule_in(const io::Arrays& arrays) {
  const std::optional<std::string> text = oracle::recorded_rule(arrays);
  if (!text)
    throw InputError(
        "the trace does not name its rule; add --rule 'torch.adamw lr=1e-3' or the like");
  try {
    return parse_rule(*text);
  } catch (const InputError& error) {
    throw InputError(std::string("in the trace's metadata: ") + error.what());
  }
}

}  // namespace

Outcome check(const CheckArguments& arguments, bool json) {
  oracle::CheckOptions options;
  options.strict = arguments.strict;
  if (arguments.dtype) options.dtype = parse_format(*arguments.dtype);
  std::optional<Rule> rule;
  if (arguments.rule) rule = parse_rule(*arguments.rule);
  const io::Arrays arrays = io::read_arrays(arguments.trace, options.dtype);

  const oracle::Report report = oracle::check(arrays, rule ? *rule : rule_in(arrays), options);
  return {json ? to_json(report) + "\n" : to_text(report),
          report.verdict == oracle::Verdict::pass   ? Exit::ok
          : report.verdict == oracle::Verdict::fail ? Exit::fail
                                                    : Exit::inconclusive};
}

}  // namespace truestep::cli
