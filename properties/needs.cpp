#include "truestep/properties/needs.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/properties/subject_run.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::properties {
namespace {

constexpr std::array kChosenSettings{Setting::lr,  Setting::beta1, Setting::beta2,
                                     Setting::eps, Setting::gamma, Setting::initial_accumulator};

/// The axes, with one value for each that the rule does not read.
Axes meaningful_axes(const Rule& rule) {
  const Axes plain;
  Axes axes = active_axes(rule);
  axes.eps = rule.axes.eps;  // the claim chooses eps
  axes.start = rule.axes.start;
  if (axes.accumulator == Accumulator::none) {
    axes.maximum = plain.maximum;
    axes.eps = plain.eps;
    axes.power = plain.power;
  }
  if (axes.momentum == Momentum::none) {
    axes.first_step = plain.first_step;
    axes.lr = plain.lr;
  }
  if (axes.numerator != Numerator::sign) axes.sign_of_zero = plain.sign_of_zero;
  if (!axes.corrects_v()) {
    if (!axes.corrects_m()) axes.correction = plain.correction;
    if (axes.maximum == Maximum::hat) axes.maximum = Maximum::raw;
    axes.eps_scale = plain.eps_scale;
  }
  return axes;
}

std::vector<const Axis*> differences(const Needs& needs, const Axes& wanted, const Axes& given) {
  std::vector<const Axis*> found;
  for (const Axis& axis : all_axes()) {
    const bool free = std::ranges::count(needs.free_axes, axis.name) > 0;
    if (!free && axis.get(wanted) != axis.get(given)) found.push_back(&axis);
  }
  return found;
}

void require_a_step(const Implementation& implementation, const Rule& rule) {
  const auto formats = implementation.subject->capabilities().formats;
  if (std::ranges::count(formats, implementation.format) == 0) {
    throw Unsupported(implementation.subject->name() + " has no " +
                      to_string(implementation.format));
  }
  const Rule plain = neutral(rule);
  try {
    SubjectRun(*implementation.subject, implementation.format, plain, {0})
        .step(plain.settings, {1});
  } catch (const Derailed&) {
    return;  // it does take the step, and the claim will say what is wrong with it
  }
}

}  // namespace

std::optional<std::string> objection(const Needs& needs, const Rule& rule) {
  if (!needs.reference_only.empty()) return needs.reference_only;
  if (rule.formula) return "no built-in claim is about a typed rule, or a formula of the library";
  if (rule.axes.factored) return "no claim is about Adafactor";
  const Axes given = meaningful_axes(rule);
  std::optional<Axes> nearest;
  for (const std::string& text : needs.rules) {
    const Axes wanted = meaningful_axes(parse_rule(text));
    if (!nearest ||
        differences(needs, wanted, given).size() < differences(needs, *nearest, given).size()) {
      nearest = wanted;
    }
  }
  std::vector<std::string> wanted;
  std::vector<std::string> facts;
  for (const Axis* axis : differences(needs, nearest.value(), given)) {
    wanted.push_back(axis->name == "decay"
                         ? "weight_decay=0"
                         : fmt::format("axis.{}={}", axis->name, axis->value_in(*nearest).name));
    facts.emplace_back(axis->value_in(given).meaning);
  }
  for (const Setting setting : {Setting::eps_root, Setting::lr_decay, Setting::post_decay}) {
    if (rule[setting] == 0) continue;
    wanted.push_back(to_string(setting) + "=0");
    facts.push_back(to_string(setting) + " is " + rule.settings[setting].text());
  }
  if (wanted.empty()) return std::nullopt;
  const std::string witness = needs.counter_witness ? needs.counter_witness(rule) : "";
  return fmt::format("it needs {}, but in this rule {}{}", join(wanted, " "), join(facts, "; "),
                     witness.empty() ? "" : ". " + witness);
}

Scope scope_for(const Needs& needs, const Implementation& implementation) {
  const bool has_subject = implementation.subject != nullptr;
  if (has_subject && !needs.reference_only.empty()) throw Unsupported(needs.reference_only);
  std::vector<Rule> candidates;
  if (implementation.rule) {
    if (const auto reason = objection(needs, *implementation.rule)) throw Unsupported(*reason);
    candidates.push_back(*implementation.rule);
  } else {
    for (const std::string& text : needs.rules) candidates.push_back(parse_rule(text));
  }
  Scope scope{.boxes_only = has_subject};
  std::string refusal;
  for (const Rule& rule : candidates) {
    try {
      if (has_subject) require_a_step(implementation, rule);
      scope.rules.push_back(neutral(rule));
    } catch (const Unsupported& reason) {
      if (refusal.empty()) refusal = reason.what();
    }
  }
  if (scope.rules.empty() && !refusal.empty()) throw Unsupported(refusal);
  return scope;
}

Rule neutral(Rule rule) {
  for (const Setting setting : kChosenSettings) {
    const bool is_one = setting == Setting::lr || setting == Setting::gamma;
    rule.settings[setting] = Number::binary(is_one ? 1 : 0);
  }
  rule.schedule = rule.beta1_schedule = Schedule::constant;
  rule.horizon = 0;
  rule.set = {};
  return rule;
}

Case recast(Case instance, const std::optional<Rule>& rule) {
  if (!rule) return instance;
  const Rule own = std::exchange(instance.rule, neutral(*rule));
  for (const Setting setting : kChosenSettings) {
    if (uses(own.axes, setting)) instance.rule.settings[setting] = own.settings[setting];
  }
  instance.rule.schedule = own.schedule;
  instance.rule.beta1_schedule = own.beta1_schedule;
  instance.rule.horizon = own.horizon;
  instance.rule.set = own.set;
  return instance;
}

}  // namespace truestep::properties
