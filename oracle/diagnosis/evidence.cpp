#include "truestep/oracle/diagnosis/evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "truestep/oracle/diagnosis/widening.h"
#include "truestep/oracle/judge/excerpt.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

const JudgedTrace* first_with_an_error(JudgedTraces traces) {
  const auto found = std::ranges::find_if(
      traces, [](const JudgedTrace* judged) { return judged->tally().all.outside > 0; });
  return found == traces.end() ? nullptr : *found;
}

/// "v is wrong from step 1; the parameter is wrong from step 2; m is right"
std::string order_of_errors(const JudgedTrace& failing) {
  const Errors& errors = failing.tally().errors;
  std::map<std::int64_t, std::vector<std::string>> by_step;
  for (const Slot slot : kSlots) {
    const auto shows_it = [&](const TraceTensor& tensor) {
      return tensor.state[slot] && !tensor.state[slot]->input_only;
    };
    if (std::ranges::any_of(failing.trace->tensors, shows_it))
      by_step[errors.state_from[slot]].push_back(failing.rule.name_of(slot));
  }
  const bool is_unjudged = errors.param_from == Errors::kNever && failing.tally().all.dense > 0;
  if (!is_unjudged) by_step[errors.param_from].emplace_back("the parameter");
  std::vector<std::string> clauses;
  clauses.reserve(by_step.size());
  for (const auto& [step, names] : by_step) {
    clauses.push_back(
        fmt::format("{} {} {}", join(names, " and "), names.size() == 1 ? "is" : "are",
                    step == Errors::kNever ? "right" : fmt::format("wrong from step {}", step)));
  }
  return join(clauses, ", and ");
}

std::optional<std::string> setting_lost_in(Format format, const Rule& rule) {
  for (const Setting setting : kSettings) {
    const Kind kind = rule.kind_of(setting);
    const double rounded = round_to(format, rule[setting]);
    if ((kind == Kind::guard || kind == Kind::weight) && is_active(rule, setting) &&
        rounded != rule[setting] && (rounded == 0 || rounded == 1)) {
      return fmt::format("{} = {} is {} in {}, which can give 0/0", rule.name_of(setting),
                         rule.settings[setting].text(), rounded, to_string(format));
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> where_errors_lie(JudgedTraces traces) {
  const JudgedTrace* failing = first_with_an_error(traces);
  if (failing == nullptr) return {"each stored value is right by itself"};
  const Trace& trace = *failing->trace;
  const Tally& tally = failing->tally();
  const std::size_t j = tally.first_outside.value().tensor;
  const TraceTensor& tensor = trace.tensors[j];
  const std::size_t lowest = tally.by_tensor[j].lowest_outside;
  const std::size_t highest = tally.by_tensor[j].highest_outside;
  std::vector<std::string> facts{
      order_of_errors(*failing),
      fmt::format("{}the errors lie in {} of {}",
                  tensor.name.empty() ? "" : "in " + quote(tensor.name) + " ",
                  lowest == highest ? fmt::format("element {}", lowest)
                                    : fmt::format("elements {} to {}", lowest, highest),
                  tensor.size)};
  if (traces.size() > 1) facts.front().insert(0, "in the first run that fails, ");
  const auto is_wrong = [](const Counts& counts) { return counts.outside > 0; };
  if (trace.tensors.size() > 1) {
    facts.push_back(fmt::format("{} of {} tensors have errors",
                                std::ranges::count_if(tally.by_tensor, is_wrong),
                                trace.tensors.size()));
  }
  return facts;
}

std::vector<std::string> further_evidence(JudgedTraces traces) {
  std::vector<std::string> facts;
  const auto add = [&](const std::optional<std::string>& fact) {
    if (fact) facts.push_back(*fact);
  };
  add(only_where(traces));
  const JudgedTrace* failing = first_with_an_error(traces);
  if (failing == nullptr) return facts;
  const Position first = failing->tally().first_outside.value();
  const TraceTensor& tensor = failing->trace->tensors[first.tensor];
  const Witness witness = failing->judge().explain(first);
  if (!std::isfinite(witness.seen)) {
    add(fmt::format("it writes {}", std::isnan(witness.seen) ? "NaN" : "an infinity"));
    add(setting_lost_in(witness.inputs.front().format, failing->rule));
  }
  if (traces.size() == 1 && tensor.rows() > 1 && rows_are_alike(tensor.grad, 0))
    add("every step has the same gradient; was it recorded without a copy, or once cleared?");
  const bool shows_state = with_hidden_state(*failing->trace).has_value();
  const Errors& errors = failing->tally().errors;
  if (std::ranges::min(errors.state_from.values) != Errors::kNever && shows_state &&
      failing->tally().all.dense == 0 &&
      !failing->rejects({.apply = [](Rule& /*rule*/, Trace& trace) {
        trace = with_hidden_state(trace).value();
      }})) {
    add(traces.size() > 1
            ? "in the first run that fails, nothing is wrong with the state left out"
            : "with the state left out, nothing is wrong: the state may be kept in another form");
  }
  if (errors.state_from[Slot::buffer] != Errors::kNever && dialect_of(failing->rule).negates_buffer)
    add("note that " + failing->rule.dialect + " stores its buffer negated");
  std::vector<std::string> wider;
  for (const Hypothesis& one : wider_profiles_that_fit(traces)) wider.push_back(one.spelling);
  const Hypothesis narrow{.apply = [](Rule& rule, Trace& /*trace*/) {
    rule.profile.state.values.fill(Format::bfloat16);
  }};
  if (!shows_state && std::ranges::none_of(traces, [&](auto one) { return one->rejects(narrow); }))
    wider.emplace_back("with state=bfloat16");
  if (!wider.empty()) {
    add("the errors are slight: rounding would explain them " + join(wider, " or ") +
        ", as it would other slight faults");
  }
  return facts;
}

std::optional<std::string> only_where(JudgedTraces traces) {
  constexpr std::size_t shown = 3;
  std::vector<std::string> conditions;
  for (const JudgedTrace* judged : traces) {
    if (!judged->fails()) continue;
    if (judged->condition.empty()) return std::nullopt;
    if (std::ranges::count(conditions, judged->condition) == 0)
      conditions.push_back(judged->condition);
  }
  const std::size_t more = conditions.size() - std::min(conditions.size(), shown);
  conditions.resize(conditions.size() - more);
  if (more > shown)
    return fmt::format("no plain run fails, but {} other kinds do, such as where {}", shown + more,
                       conditions.front());
  return "it fails only where " + join(conditions, ", where ") +
         (more == 0 ? "" : ", and in " + counted(more, "more run"));
}

}  // namespace truestep::oracle
