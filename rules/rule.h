#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "truestep/rules/axes.h"
#include "truestep/rules/codec.h"
#include "truestep/rules/format.h"
#include "truestep/rules/settings.h"
#include "truestep/rules/slots.h"

namespace truestep {

namespace formula {
class Formula;
}

/// A setting at step t: s, s/sqrt(t), s/sqrt(horizon) or s/t.
enum class Schedule : std::uint8_t { constant, inverse_sqrt, fixed_horizon, inverse };
enum class NormScope : std::uint8_t { global, tensor };
enum class Rounding : std::uint8_t { nearest, stochastic, truncate };
/// Where a 16-bit Newton-Schulz iteration rounds. Each admits all that those before it do.
enum class IterationRounding : std::uint8_t {
  fused,   ///< the direction, its norm and the three matrices of an iteration, and nothing else
  stored,  ///< the iterate; anything else may be rounded or not
  scaled,  ///< and the result may meet its scalars in that format too
  any,     ///< any bracketing, and excess precision anywhere
};
enum class SetKind : std::uint8_t { everything, box, ball, half_space, simplex };

/// The feasible set: box(low, high), ball(radius), halfspace(a1, ..., ad, b) or simplex.
struct Constraint {
  SetKind kind = SetKind::everything;
  std::vector<Number> numbers;

  /// Whether it bounds each element by itself, if at all.
  [[nodiscard]] bool is_element_wise() const {
    return kind == SetKind::everything || kind == SetKind::box;
  }
  bool operator==(const Constraint&) const = default;
};

/// The arithmetic that an implementation declares. What is unset follows the data.
struct Profile {
  std::optional<Format> compute;
  std::optional<Format> scalars;
  PerSlot<std::optional<Format>> state;
  /// How the parameter is stored. Unset, `check` takes it to be to nearest.
  std::optional<Rounding> rounding;
  /// The old m or buffer meets its decay factor in the state's format, not the compute format.
  /// Unset, it is so for Optax with state narrower than the parameter.
  std::optional<bool> narrow_product;
  /// The most additions that any term of a norm passes through; 0 allows any order.
  std::int64_t sum_depth = 0;
  /// How state is stored, if not as the parameter is.
  std::optional<Rounding> state_rounding;
  /// The format of a hidden copy of the parameter, of which the visible one is a cast.
  std::optional<Format> master;
  /// A hidden residual, in the parameter's format, keeps what each store loses.
  bool kahan = false;
  /// Divisions and roots may be off by this many units in the last place; 0 for exact ones.
  std::int64_t approximate = 0;
  /// How the state of large tensors is quantised.
  std::optional<Codec> codec;
  /// The format of a Newton-Schulz iteration, if that is not the compute format.
  std::optional<Format> iteration;
  /// Unset, `check` takes it to be fused.
  std::optional<IterationRounding> iteration_rounding;

  /// Whether each value is simply rounded to nearest, and nothing of it is kept.
  [[nodiscard]] bool stores_plainly() const {
    return param_store() == Rounding::nearest && state_store() == Rounding::nearest && !master &&
           !kahan;
  }
  [[nodiscard]] Rounding param_store() const { return rounding.value_or(Rounding::nearest); }
  [[nodiscard]] Rounding state_store() const { return state_rounding.value_or(param_store()); }

  [[nodiscard]] Format compute_for(Format param) const {
    return compute.value_or(param == Format::float64 ? param : Format::float32);
  }
  bool operator==(const Profile&) const = default;
};

/// Everything that a rule string says.
struct Rule {
  std::string dialect;  ///< or the formula's name
  /// The dialect's true-or-false options as they were set. `axes` already reflects them.
  std::map<std::string, bool, std::less<>> options;
  Axes axes;
  Settings settings;
  Schedule schedule = Schedule::constant;
  Schedule beta1_schedule = Schedule::constant;
  std::int64_t horizon = 0;
  Constraint set;
  NormScope norm_scope = NormScope::global;
  Profile profile;
  /// Set for a rule that is not on the axes: one that was typed, one from the library, or one with
  /// surroundings. Its axes, schedules and set then mean nothing.
  std::shared_ptr<const formula::Formula> formula;

  /// The setting's nearest double.
  [[nodiscard]] double operator[](Setting setting) const { return settings[setting].value(); }
  [[nodiscard]] bool has_lr() const { return (*this)[Setting::lr] >= 0; }
  /// Whether it is a user's formula, which has no name that would bring it back.
  [[nodiscard]] bool is_typed() const;
  /// Whether each element's step depends on that element alone.
  [[nodiscard]] bool is_element_wise() const;
  /// Whether one sum is taken over all tensors.
  [[nodiscard]] bool has_global_norm() const;
  /// Whether rows or columns have values of their own.
  [[nodiscard]] bool has_rows() const;
  /// Whether it has a Newton-Schulz iteration, for some tensors.
  [[nodiscard]] bool orthogonalises() const;

  /// A formula's own names, which are empty for what it does not have; otherwise to_string's.
  [[nodiscard]] std::string name_of(Setting setting) const;
  [[nodiscard]] std::string name_of(Slot slot) const;
  [[nodiscard]] Kind kind_of(Setting setting) const;
};

/// Whether the rule reads the setting, at some values of the others.
bool uses(const Rule& rule, Setting setting);
/// Whether it does so at these settings. A typed rule is taken to read all of its own.
bool is_active(const Rule& rule, Setting setting);
/// Whether the initial state depends on it.
bool starts_state(const Rule& rule, Setting setting);
/// Whether only the initial state depends on it.
bool only_starts_state(const Rule& rule, Setting setting);
/// Throws InputError, naming the range, unless `value` is valid for the setting.
void validate(const Rule& rule, Setting setting, const Number& value);
/// Throws Unsupported for a rule with a formula of its own, since `feature` works on axes.
void require_axes(const Rule& rule, std::string_view feature);

/// Throws InputError unless the rule can take a step: lr is set, and so is a horizon if needed.
void require_runnable(const Rule& rule);
void require_an_lr(const Rule& rule);
void require_a_horizon(const Rule& rule);

/// Whether it has a codec, or any other profile than its dialect's own.
bool adds_a_profile(const Rule& rule);

/// The rule's axes without the parts that its settings switch off, such as momentum at 0.
Axes active_axes(const Rule& rule);

}  // namespace truestep
