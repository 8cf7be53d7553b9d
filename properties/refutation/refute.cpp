#include "truestep/properties/refutation/refute.h"

#include "truestep/oracle/probe/inputs.h"
#include "truestep/rules/error.h"
#include "truestep/rules/float_environment.h"

namespace truestep::properties {

Rule ready_to_refute(Rule rule) {
  const auto maximize = rule.options.find("maximize");
  if ((maximize != rule.options.end() && maximize->second) ||
      (!rule.formula && rule.axes.direction != Direction::minimize))
    throw Unsupported("this rule goes uphill by design; refute it without maximize");
  if (rule.set.kind != SetKind::everything)
    throw Unsupported("the problem brings its own interval; refute the rule without its set");
  rule = oracle::with_an_lr(std::move(rule));
  require_runnable(rule);
  return rule;
}

Refutation refute(const Rule& rule, const RefuteOptions& options) {
  const DefaultFloatEnvironment environment;
  Refutation result{ready_to_refute(rule), options.seed};
  result.circuit = circuit_of(result.rule);
  if (!options.random) result.periods = search_periods(result.circuit, options.progress);
  if (!result.found()) result.spikes = find_spikes(result.rule, options.seed, options.progress);
  if (!rule.has_lr()) result.notes.emplace_back("the rule has no lr, so it was given 1e-3");
  if (!rule.is_element_wise())
    result.notes.emplace_back(
        "the problem has one variable, so each sum over elements has one term");
  if (rule.profile != Profile{})
    result.notes.emplace_back(
        "this is about exact arithmetic, so the rule's profile plays no part");
  return result;
}

}  // namespace truestep::properties
