#include "truestep/rules/settings.h"

#include <cmath>
#include <limits>
#include <string_view>

#include "truestep/rules/error.h"

namespace truestep {
namespace {

enum class Range : std::uint8_t { non_negative, below_one, up_to_one };

struct Row {
  std::string_view name;
  std::string_view generic_value;
  Range range;
};

constexpr PerSetting<Row> kTable{{{
    {"lr", "", Range::non_negative},
    {"beta1", "0.9", Range::below_one},
    {"beta2", "0.999", Range::below_one},
    {"eps", "1e-8", Range::non_negative},
    {"eps_root", "0", Range::non_negative},
    {"gamma", "0.5", Range::up_to_one},
    {"weight_decay", "0", Range::non_negative},
    {"momentum", "0", Range::non_negative},
    {"dampening", "0", Range::up_to_one},
    {"lr_decay", "0", Range::non_negative},
    {"initial_accumulator", "0", Range::non_negative},
    {"post_decay", "0", Range::up_to_one},
    {"beta2_power", "0.8", Range::non_negative},
    {"min_scale", "1e-3", Range::non_negative},
    {"clip_threshold", "1", Range::non_negative},
    {"min_factored", "128", Range::non_negative},
}}};

}  // namespace

std::string_view name_of(Setting setting) { return kTable[setting].name; }

std::string to_string(Setting setting) { return std::string(name_of(setting)); }

Settings generic_settings() {
  Settings settings;
  for (const Setting setting : kSettings) {
    const std::string_view text = kTable[setting].generic_value;
    settings[setting] = text.empty() ? Number::binary(std::numeric_limits<double>::quiet_NaN())
                                     : Number::decimal(text);
  }
  return settings;
}

void validate(Setting setting, const Number& value) {
  const double x = value.value();
  const Range range = kTable[setting].range;
  const bool low_enough = range == Range::below_one   ? x < 1
                          : range == Range::up_to_one ? x <= 1
                                                      : std::isfinite(x);
  if (x >= 0 && low_enough) return;
  const char* const wanted = range == Range::below_one   ? "at least 0 and below 1"
                             : range == Range::up_to_one ? "from 0 to 1"
                                                         : "finite and at least 0";
  throw InputError(to_string(setting) + "=" + value.text() + " is out of range: it must be " +
                   wanted);
}

bool uses(const Axes& axes, Setting setting) {
  const bool divides = axes.accumulator != Accumulator::none && !axes.factored;
  switch (setting) {
    case Setting::lr:
      return true;
    case Setting::lr_decay:
    case Setting::post_decay:
      return !axes.factored;
    case Setting::beta2_power:
    case Setting::clip_threshold:
      return axes.factored;
    case Setting::min_scale:
      return axes.factored && axes.parameter_scale != ParameterScale::off;
    case Setting::min_factored:
      return axes.factored && axes.factoring == Factoring::largest;
    case Setting::beta1:
      return axes.numerator != Numerator::gradient;
    case Setting::beta2:
      return axes.numerator == Numerator::sign || (divides && axes.averages_square());
    case Setting::eps:
      return axes.factored || (divides && axes.eps != EpsPlace::none);
    case Setting::eps_root:
    case Setting::initial_accumulator:
      return divides;
    case Setting::gamma:
      return divides && axes.power == Power::gamma;
    case Setting::weight_decay:
      return axes.decay != Decay::none;
    case Setting::momentum:
    case Setting::dampening:
      return axes.momentum != Momentum::none;
  }
  return false;
}

}  // namespace truestep
