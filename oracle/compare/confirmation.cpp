#include "truestep/oracle/compare/confirmation.h"

#include <algorithm>

#include "truestep/oracle/judge/assess.h"
#include "truestep/oracle/variants/lr_fit.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/error.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {
namespace {

/// A fitted lr could cancel that estimate, and leave plain SGD or Adam under another name.
bool estimates_its_own_lr(const Rule& rule) {
  return rule.formula && std::ranges::any_of(kSlots, [&](Slot slot) {
           const formula::Graph& graph = rule.formula->graph;
           const formula::Id update = graph.new_state[slot];
           return update != formula::kNone && graph[update].extent == formula::kGlobal &&
                  graph.reads(update, formula::Operator::parameter);
         });
}

}  // namespace

std::string function_key(const Rule& rule, const Trace& trace) {
  const Rule loudest = trace.tensors.front().loudest(rule);
  if (rule.formula) return to_string(loudest);
  const bool lr_varies = std::ranges::any_of(trace.tensors, [](const TraceTensor& tensor) {
    return tensor.columns[Setting::lr] != nullptr;
  });
  if (rule.schedule != Schedule::constant) return to_string(loudest);
  const Axes axes = essential_axes(loudest, lr_varies);
  std::string key = axes.factored ? "factored" : "";
  for (const Axis& axis : axes_of(axes)) key += std::to_string(axis.get(axes));
  const auto is_quantised = [&](const TraceTensor& tensor) {
    return rule.profile.codec && rule.profile.codec->quantises(tensor.size);
  };
  if (std::ranges::any_of(trace.tensors, is_quantised)) key += words_of(*rule.profile.codec);
  Rule essential = loudest;
  essential.axes = axes;
  for (const Setting setting : kSettings)
    key += " " + shortest_decimal(effective_value(essential, setting));
  return key;
}

std::size_t tensor_to_fit(const Trace& trace) {
  const auto worth = [](const TraceTensor& tensor) {
    return std::tuple(std::min<std::size_t>(tensor.size, 256), tensor.shape.size() > 1,
                      -static_cast<double>(tensor.size));
  };
  return std::ranges::max_element(trace.tensors, {}, worth) - trace.tensors.begin();
}

// The latest run is the likeliest to refute a rule.
bool Confirmation::confirms(const Rule& rule) {
  try {
    for (std::size_t index = runs_.size(); index-- > 0;) {
      if (!is_pass(index, rule)) return false;
    }
  } catch (const InputError&) {  // such as state that this rule needs, and the run lacks
    return false;
  }
  if (!rule.profile.codec) return true;
  Rule plain = rule;
  plain.profile.codec.reset();
  return !confirms(plain);
}

// How well a factor is known depends on the size of the step, so the first pass only finds that.
std::optional<Column> Confirmation::fitted_lr(std::size_t run, Rule rule) const {
  const Trace trace = bind_trace(runs_[run].arrays, rule);
  const std::size_t tensor = tensor_to_fit(trace);
  const TraceTensor& fitted = trace.tensors[tensor];
  if (!uses(rule, Setting::lr) || estimates_its_own_lr(rule) || fitted.columns[Setting::lr] ||
      fitted.size < kFewestElementsForAnLr)
    return std::nullopt;
  std::optional<Column> lr;
  for (int pass = 0; pass < 2; ++pass) {
    if (lr) rule.settings[Setting::lr] = Number::binary(std::ranges::max(lr->values));
    lr = factors_on_lr(trace, tensor, rule, judging_.dtype, fitted.rows());
    if (!lr || std::ranges::max(lr->values) == 0) return std::nullopt;
    for (double& value : lr->values) value *= rule[Setting::lr];
    for (double& radius : lr->radius) radius *= rule[Setting::lr];
  }
  return is_regular(*lr) ? lr : std::nullopt;
}

bool Confirmation::passes_with_a_fitted_lr(std::size_t index, const Rule& rule,
                                           Trace& trace) const {
  std::optional<Column> lr = fitted_lr(0, rule);
  const std::size_t rows = trace.tensors.front().rows();
  if (!lr) return false;
  if (const std::size_t known = lr->values.size(); rows > known) {
    const std::optional<Column> own = fitted_lr(index, rule);
    if (!own) return false;
    const auto from = static_cast<std::ptrdiff_t>(known);
    lr->values.insert(lr->values.end(), own->values.begin() + from, own->values.end());
    lr->radius.insert(lr->radius.end(), own->radius.begin() + from, own->radius.end());
  }
  lr->values.resize(rows);
  lr->radius.resize(rows);
  const auto column = std::make_shared<const Column>(std::move(*lr));
  for (TraceTensor& tensor : trace.tensors) {
    if (*tensor.step_numbers != *trace.tensors.front().step_numbers) return false;
    tensor.columns[Setting::lr] = column;
  }
  return passes(Case(trace, judging_), rule);
}

bool Confirmation::is_pass(std::size_t index, const Rule& rule) {
  Run& run = runs_[index];
  Trace trace = bind_trace(run.arrays, rule);
  if (const auto column = trace.tensors.front().columns[Setting::lr];
      column && run.has_relative_lr) {
    map_setting(rule, trace, Setting::lr, [&](double lr, auto&&...) {
      return lr / column->values.front() * rule[Setting::lr];
    });
  }
  const Dialect& dialect = dialect_of(rule);
  std::string key = function_key(rule, trace) + (dialect.negates_buffer ? "-" : "") +
                    (dialect.multiplies_in_state_format() ? "*" : "") +
                    (fits_each_lr_ ? "~" + std::to_string(static_cast<int>(rule.axes.lr)) : "");
  for (const auto& shown : trace.tensors.front().state.values)
    key += shown ? shown->name + "," : ",";
  if (const std::scoped_lock lock(mutex_); run.passes.contains(key)) return run.passes[key];
  const bool passed = fits_each_lr_ ? passes_with_a_fitted_lr(index, rule, trace)
                                    : passes(Case(trace, judging_), rule);
  const std::scoped_lock lock(mutex_);
  return run.passes[key] = passed;
}

}  // namespace truestep::oracle
