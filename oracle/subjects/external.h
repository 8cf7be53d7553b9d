#pragma once

// What the subjects that someone else wrote have in common.

#include "truestep/rules/dialects.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/subject.h"

namespace truestep::oracle {

/// In the order of Ability.
inline constexpr std::array<std::string_view, 14> kAbilityNames{
    "groups",     "mixed_dtypes", "missing_gradients", "loss_scaling",    "strides",
    "misaligned", "huge",         "options",           "writes_gradient", "large",
    "processes",  "checkpoints",  "sparse_gradients",  "default_dtype"};

/// A subject whose plain steps are requests like any other.
class ExternalSubject : public Subject {
 public:
  void start(const Rule& rule, Format format, const Tensors& params) final {
    start_placed(rule, std::vector(params.size(), Placement{format}), params);
  }
  void step(std::int64_t t, const Settings& settings, Tensors& params, const Tensors& grads) final {
    Tensors copy = grads;
    const std::string damage =
        answer({std::vector(params.size(), Turn{t, settings})}, params, copy);
    if (!damage.empty()) throw SubjectFailure(damage);
  }
};

/// What a subject is told: a setting that the rule does not read has the value that switches it
/// off.
inline double told(const Rule& rule, const Settings& settings, Setting setting) {
  if (uses(rule, setting)) return settings[setting].value();
  return setting == Setting::gamma ? 1 : 0;
}

/// The options that every subject is told, whatever its dialect calls them.
struct CommonOptions {
  explicit CommonOptions(const Rule& rule)
      : amsgrad(rule.axes.maximum != Maximum::none || is_on(rule, "amsgrad")),
        nesterov(rule.axes.momentum == Momentum::nesterov ||
                 rule.axes.numerator == Numerator::nadam || is_on(rule, "nesterov")),
        centered(rule.axes.accumulator == Accumulator::centered || is_on(rule, "centered")),
        maximize(rule.axes.direction == Direction::maximize || is_on(rule, "maximize")) {}

  bool amsgrad, nesterov, centered, maximize;

 private:
  static bool is_on(const Rule& rule, const char* option) {
    return rule.formula && rule.options.contains(option) && rule.options.at(option);
  }
};

/// Every setting by its name: those that named rules have, and a typed rule's own.
inline std::vector<std::pair<std::string, double>> told_settings(const Rule& rule,
                                                                 const Settings& settings) {
  std::vector<std::pair<std::string, double>> all;
  for (const Setting setting : kSettings) {
    std::string name = uses(rule, setting) ? rule.name_of(setting) : to_string(setting);
    const bool lacks_an_lr =
        setting == Setting::lr && !uses(rule, setting);  // 0 would pass for one
    if (!name.empty() && !rule.options.contains(name) && !lacks_an_lr)
      all.emplace_back(std::move(name), told(rule, settings, setting));
  }
  return all;
}

/// The common options, and the rule's own.
inline auto told_options(const Rule& rule) {
  const CommonOptions on(rule);
  auto options = rule.options;
  for (const auto& [name, value] : {std::pair{"amsgrad", on.amsgrad},
                                    {"nesterov", on.nesterov},
                                    {"centered", on.centered},
                                    {"maximize", on.maximize}}) {
    if (!rule.formula || !rule.formula->setting_named(name)) options[name] = value;
  }
  return options;
}

/// The fault of damaging these arrays' guard bytes, in words; empty for none.
std::string out_of_bounds(const std::vector<std::string>& names);

/// Turns the buffer between the formula's sign and the one that its dialect stores.
inline Tensors with_stored_sign(const Rule& rule, Slot slot, Tensors tensors) {
  if (slot != Slot::buffer || !dialect_of(rule).negates_buffer) return tensors;
  for (Tensor& tensor : tensors) {
    for (double& value : tensor.values) value = -value;
  }
  return tensors;
}

}  // namespace truestep::oracle
