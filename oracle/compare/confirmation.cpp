#include "truestep/oracle/compare/confirmation.h"

#include <algorithm>

#include "truestep/oracle/judge/assess.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/error.h"

namespace truestep::oracle {

std::string function_key(const Rule& rule, const Trace& trace) {
  const Rule loudest = trace.tensors.front().loudest(rule);
  const bool lr_varies = std::ranges::any_of(trace.tensors, [](const TraceTensor& tensor) {
    return tensor.columns[Setting::lr] != nullptr;
  });
  const Axes axes = essential_axes(loudest, lr_varies);
  std::string key = axes.factored ? "factored" : "";
  for (const Axis& axis : axes_of(axes)) key += std::to_string(axis.get(axes));
  Rule essential = loudest;
  essential.axes = axes;
  for (const Setting setting : kSettings)
    key += " " + shortest_decimal(effective_value(essential, setting));
  return key;
}

// The latest run is the likeliest to refute a rule.
bool Confirmation::confirms(const Rule& rule) {
  try {
    return std::all_of(runs_.rbegin(), runs_.rend(), [&](Run& run) { return is_pass(run, rule); });
  } catch (const InputError&) {  // such as state that this rule needs, and the run lacks
    return false;
  }
}

bool Confirmation::is_pass(Run& run, const Rule& rule) {
  Trace trace = bind_trace(run.arrays, rule);
  if (run.has_relative_lr) {
    const double first = trace.tensors.front().columns[Setting::lr]->values.front();
    map_setting(rule, trace, Setting::lr,
                [&](double lr, auto&&...) { return lr / first * rule[Setting::lr]; });
  }
  const Dialect& dialect = find_dialect(rule.dialect);
  std::string key = function_key(rule, trace) + (dialect.negates_buffer ? "-" : "") +
                    (dialect.multiplies_in_state_format() ? "*" : "");
  for (const auto& shown : trace.tensors.front().state.values)
    key += shown ? shown->name + "," : ",";
  if (const std::scoped_lock lock(mutex_); run.passes.contains(key)) return run.passes[key];
  const bool passed = passes(Case(trace, judging_), rule);
  const std::scoped_lock lock(mutex_);
  return run.passes[key] = passed;
}

}  // namespace truestep::oracle
