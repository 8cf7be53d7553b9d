#include "truestep/rules/dialects.h"

#include <algorithm>

#include "truestep/rules/error.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/library.h"
#include "truestep/rules/text.h"
#include "truestep/rules/unknown_dialect.h"

namespace truestep {
namespace {

std::optional<std::string> look_up(std::string_view list, std::string_view key) {
  for (const Assignment& entry : entries(list)) {
    if (entry.key == key) return entry.value;
  }
  return std::nullopt;
}

// Switches one moment's correction off, leaving the other's as it is.
Correction without(Correction correction, Correction only_this, Correction only_other) {
  return correction == only_this || correction == Correction::off ? Correction::off : only_other;
}

}  // namespace

std::vector<Assignment> entries(std::string_view list) {
  std::vector<Assignment> result;
  if (list.empty()) return result;
  for (const std::string& word : split(list, ' ')) {
    const auto equals = word.find('=');
    result.push_back({word.substr(0, equals), word.substr(equals + 1)});
  }
  return result;
}

bool Dialect::takes(std::string_view canonical_key) const {
  return look_up(defaults, canonical_key).has_value();
}

std::string Dialect::canonical(std::string_view key) const {
  return takes(key) ? std::string(key) : alias_target(key).value_or(std::string(key));
}

std::optional<std::string> Dialect::alias_target(std::string_view key) const {
  return look_up(aliases, key);
}

std::string Dialect::caveat() const {
  if (tested) return "";
  return std::string(name) + " was never run against its library here, so its formula and " +
         "defaults are assumed";
}

std::optional<Slot> Dialect::slot_named(std::string_view state_name) const {
  const std::string wanted = look_up(state_names, state_name).value_or(std::string(state_name));
  if (typed != nullptr) return typed->slot_named(wanted);
  for (const Slot slot : kSlotsOfAxes) {
    if (to_string(slot) == wanted) return slot;
  }
  return std::nullopt;
}

const std::vector<Dialect>& all_dialects() {
  static const std::vector<Dialect> all = [] {
    std::vector<Dialect> rows = axes_dialects();
    rows.insert(rows.end(), quantised_dialects().begin(), quantised_dialects().end());
    for (const std::string& name : library_names()) rows.push_back(library_formula(name)->dialect);
    return rows;
  }();
  return all;
}

const Dialect& find_dialect(std::string_view name) {
  for (const std::vector<Dialect>* table : {&axes_dialects(), &quantised_dialects()}) {
    const auto found = std::ranges::find(*table, name, &Dialect::name);
    if (found != table->end()) return *found;
  }
  if (const auto formula = library_formula(name)) return formula->dialect;
  throw InputError(unknown_dialect_message(name));
}

const Dialect& dialect_of(const Rule& rule) {
  return rule.formula ? rule.formula->dialect : find_dialect(rule.dialect);
}

bool apply_option(Axes& axes, std::string_view option, bool on) {
  if (option == "nesterov" && axes.averages_gradient()) {
    axes.numerator = on ? Numerator::nadam : Numerator::ema;
  } else if (option == "nesterov") {
    axes.momentum = on ? Momentum::nesterov : Momentum::heavy_ball;
  } else if (option == "amsgrad") {
    axes.maximum = on ? Maximum::raw : Maximum::none;
  } else if (option == "centered") {
    axes.accumulator = on ? Accumulator::centered : Accumulator::ema;
  } else if (option == "maximize") {
    axes.direction = on ? Direction::maximize : Direction::minimize;
  } else if (option == "decoupled_weight_decay") {
    axes.decay = on ? Decay::pre : Decay::l2;
  } else if (option == "eps_in_sqrt") {
    axes.eps = on ? EpsPlace::inside : EpsPlace::outside;
  } else if (option == "bias_correction") {
    axes.correction = on ? Correction::on : Correction::off;
  } else if (option == "bias_correction_mu") {
    if (!on) axes.correction = without(axes.correction, Correction::m_only, Correction::v_only);
  } else if (option == "bias_correction_nu") {
    if (!on) axes.correction = without(axes.correction, Correction::v_only, Correction::m_only);
  } else if (option == "couple") {
    axes.decay_scale = on ? DecayScale::lr : DecayScale::one;
  } else if (option == "lr_in_momentum") {
    axes.lr = on ? LrPlace::inside : LrPlace::outside;
  } else if (option == "relative_step") {
    axes.step_size = on ? StepSize::relative : StepSize::lr;
  } else if (option == "warmup_init") {
    if (on && axes.step_size == StepSize::relative) axes.step_size = StepSize::warm_up;
  } else if (option == "scale_parameter") {
    if (!on) axes.parameter_scale = ParameterScale::off;
  } else if (option == "factored") {
    if (!on) axes.factoring = Factoring::none;
  } else {
    return false;
  }
  return true;
}

Axes dialect_axes(const Rule& rule) {
  if (rule.formula) return {};
  Axes axes = find_dialect(rule.dialect).axes;
  for (const auto& [option, on] : rule.options) apply_option(axes, option, on);
  return axes;
}

bool accepts(const Rule& rule, Setting setting) {
  if (rule.formula || name_of(setting).empty()) return uses(rule, setting);
  return find_dialect(rule.dialect).takes(to_string(setting)) ||
         (rule.axes != dialect_axes(rule) && uses(rule.axes, setting));
}

}  // namespace truestep
