#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "truestep/rules/axes.h"
#include "truestep/rules/enum_array.h"
#include "truestep/rules/number.h"

namespace truestep {

/// The continuous parameters of a rule.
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

inline constexpr std::array kSettings{Setting::lr,
                                      Setting::beta1,
                                      Setting::beta2,
                                      Setting::eps,
                                      Setting::eps_root,
                                      Setting::gamma,
                                      Setting::weight_decay,
                                      Setting::momentum,
                                      Setting::dampening,
                                      Setting::lr_decay,
                                      Setting::initial_accumulator,
                                      Setting::post_decay,
                                      Setting::beta2_power,
                                      Setting::min_scale,
                                      Setting::clip_threshold,
                                      Setting::min_factored};

template <class Value>
using PerSetting = EnumArray<Setting, Value, kSettings.size()>;
using Settings = PerSetting<Number>;

std::string_view name_of(Setting setting);
std::string to_string(Setting setting);

/// The values taken where a dialect says nothing. lr is unset, which is NaN.
Settings generic_settings();

/// Throws InputError, naming the range, unless `value` is valid for `setting`.
void validate(Setting setting, const Number& value);

/// Whether a rule with these axes reads the setting.
bool uses(const Axes& axes, Setting setting);

}  // namespace truestep
