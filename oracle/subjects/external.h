#pragma once

// What the subjects that someone else wrote have in common.

#include "truestep/rules/dialects.h"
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
  if (uses(rule.axes, setting)) return settings[setting].value();
  return setting == Setting::gamma ? 1 : 0;
}

/// The options that every subject is told, whatever its dialect calls them.
struct CommonOptions {
  explicit CommonOptions(const Axes& axes)
      : amsgrad(axes.maximum != Maximum::none),
        nesterov(axes.momentum == Momentum::nesterov || axes.numerator == Numerator::nadam),
        centered(axes.accumulator == Accumulator::centered),
        maximize(axes.direction == Direction::maximize) {}

  bool amsgrad, nesterov, centered, maximize;
};

/// Those, and the dialect's own.
inline auto told_options(const Rule& rule) {
  const CommonOptions on(rule.axes);
  auto options = rule.options;
  options["amsgrad"] = on.amsgrad;
  options["nesterov"] = on.nesterov;
  options["centered"] = on.centered;
  options["maximize"] = on.maximize;
  return options;
}

/// The fault of damaging these arrays' guard bytes, in words; empty for none.
std::string out_of_bounds(const std::vector<std::string>& names);

/// Turns the buffer between the template's sign and the one that its dialect stores.
inline Tensors with_stored_sign(const Rule& rule, Slot slot, Tensors tensors) {
  if (slot != Slot::buffer || !find_dialect(rule.dialect).negates_buffer) return tensors;
  for (Tensor& tensor : tensors) {
    for (double& value : tensor.values) value = -value;
  }
  return tensors;
}

}  // namespace truestep::oracle
