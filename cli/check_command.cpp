#include "truestep/cli/commands.h"
#include "truestep/cli/progress.h"
#include "truestep/io/arrays/torch_file.h"
#include "truestep/oracle/check.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::cli {
namespace {

Rule rule_in(const io::Arrays& arrays) {
  if (const std::optional<Rule> rule = oracle::recorded_rule(arrays)) return *rule;
  throw InputError(
      "the trace does not name its rule; add --rule 'torch.adamw lr=1e-3' or the like");
}

// Results are stored as their parameters are, so a format that those share need not be guessed.
std::optional<Format> format_of_results(const io::Arrays& arrays, std::optional<Format> declared) {
  std::set<Format> formats;
  for (const auto& [name, array] : arrays.by_name) {
    if (io::last_part(name) == "param") formats.insert(array.type().format);
  }
  return formats.size() == 1 ? *formats.begin() : declared;
}

// Only results are taken from it, so that the inputs stay those of the trace.
void add_outputs(const std::string& path, const oracle::CheckOptions& options, io::Arrays& arrays) {
  const io::Arrays results = io::read_arrays(path, format_of_results(arrays, options.dtype),
                                             options.progress, io::CsvHolds::results);
  for (const std::string& note : results.notes) arrays.notes.push_back("in --outputs, " + note);
  std::size_t added = 0;
  for (const auto& [name, array] : results.by_name) {
    if (!io::last_part(name).starts_with("new_")) {
      arrays.notes.push_back("not checked, since a result's name begins with new_: " + quote(name) +
                             " of --outputs");
      continue;
    }
    if (!arrays.by_name.emplace(name, array).second)
      throw InputError("both the trace and --outputs have " + quote(name));
    ++added;
  }
  if (added == 0)
    throw InputError(quote(path) + " has no results: name them new_param, new_m and so on");
}

}  // namespace

Outcome check(const CheckArguments& arguments, bool json) {
  oracle::CheckOptions options;
  options.progress = terminal_progress();
  options.strict = arguments.strict;
  options.allow = arguments.files.allow;
  if (arguments.dtype) options.dtype = parse_format(*arguments.dtype);
  std::optional<Rule> rule;
  if (arguments.rule) rule = parse_rule(*arguments.rule);
  require_writable(arguments.files, {arguments.trace, arguments.outputs.value_or(arguments.trace)});
  options.with_evidence = arguments.files.need_evidence();
  io::Arrays arrays = io::read_trace(arguments.trace, options.progress,
                                     {"check", arguments.rule, arguments.dtype, arguments.strict});
  if (arguments.outputs) add_outputs(*arguments.outputs, options, arrays);
  return deliver(oracle::check(arrays, rule ? *rule : rule_in(arrays), options), arguments.files,
                 json);
}

}  // namespace truestep::cli
