#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "truestep/rules/axes.h"
#include "truestep/rules/enum_array.h"
#include "truestep/rules/number.h"

namespace truestep {

/// The continuous parameters of a rule. A formula's settings of other names take the values after
/// these.
enum class Setting : std::uint8_t {
  lr,
  beta1,
  beta2,
  eps,
  eps_root,
  gamma,
  weight_decay,
  momentum,
  dampening,
  lr_decay,
  initial_accumulator,
  post_decay,
  beta2_power,
  min_scale,
  clip_threshold,
  min_factored,
};

inline constexpr std::size_t kNamedSettings = 16, kOwnSettings = 16;
inline constexpr std::array kSettingsOfAxes = first_values<Setting, kNamedSettings>();
inline constexpr std::array kSettings = first_values<Setting, kNamedSettings + kOwnSettings>();

/// What a setting is for. That gives its range, and the values that a probe and a fit try.
enum class Kind : std::uint8_t {
  rate,      ///< any other number that is not negative
  weight,    ///< of an average: from 0, and below 1
  fraction,  ///< from 0 to 1
  momentum,  ///< on old state, in a sum that is no average
  guard,     ///< keeps a divisor from 0
  exponent,
  count,        ///< of steps
  size,         ///< of a tensor; it may shape the state, so it cannot change during a run
  any,          ///< it may be negative
  coefficient,  ///< of a Newton-Schulz iteration, and of either sign
  iterations,   ///< how many of those
};

inline constexpr int kMostIterations = 100;

constexpr bool is_whole(Kind kind) { return kind == Kind::count || kind == Kind::iterations; }
constexpr bool is_signed(Kind kind) { return kind == Kind::any || kind == Kind::coefficient; }

template <class Value>
using PerSetting = EnumArray<Setting, Value, kSettings.size()>;
using Settings = PerSetting<Number>;

/// Empty for those that only a formula names: see Rule::name_of.
std::string_view name_of(Setting setting);
std::string to_string(Setting setting);

/// The values taken where a dialect says nothing. lr is unset, which is NaN.
Settings generic_settings();

/// In a named rule.
Kind kind_of(Setting setting);
/// The least and the greatest double of that kind, or an infinity.
std::pair<double, double> range_of(Kind kind);
bool is_in_range(Kind kind, double value);

/// Throws InputError, naming the range, unless `value` is in it.
void validate(std::string_view name, Kind kind, const Number& value);
void validate(Setting setting, const Number& value);

/// Whether a rule with these axes reads the setting.
bool uses(const Axes& axes, Setting setting);

}  // namespace truestep
