#include "truestep/rules/settings.h"

#include <cmath>
#include <limits>
#include <string_view>

#include "truestep/rules/error.h"

namespace truestep {
namespace {

struct Row {
  std::string_view name;
  std::string_view generic_value = "0";
  Kind kind = Kind::rate;
};

constexpr PerSetting<Row> kTable{{{
    {"lr", ""},
    {"beta1", "0.9", Kind::weight},
    {"beta2", "0.999", Kind::weight},
    {"eps", "1e-8", Kind::guard},
    {"eps_root", "0", Kind::guard},
    {"gamma", "0.5", Kind::fraction},
    {"weight_decay", "0"},
    {"momentum", "0", Kind::momentum},
    {"dampening", "0", Kind::fraction},
    {"lr_decay", "0"},
    {"initial_accumulator", "0"},
    {"post_decay", "0", Kind::fraction},
    {"beta2_power", "0.8", Kind::exponent},
    {"min_scale", "1e-3"},
    {"clip_threshold", "1"},
    {"min_factored", "128", Kind::size},
}}};

}  // namespace

std::string_view name_of(Setting setting) { return kTable[setting].name; }

std::string to_string(Setting setting) { return std::string(name_of(setting)); }

Settings generic_settings() {
  static const Settings generic = [] {
    Settings settings;
    for (const Setting setting : kSettingsOfAxes) {
      const std::string_view text = kTable[setting].generic_value;
      settings[setting] = text.empty() ? Number::binary(std::numeric_limits<double>::quiet_NaN())
                                       : Number::decimal(text);
    }
    return settings;
  }();
  return generic;
}

Kind kind_of(Setting setting) { return kTable[setting].kind; }

std::pair<double, double> range_of(Kind kind) {
  if (kind == Kind::weight) return {0, 1 - 0x1p-53};
  if (kind == Kind::iterations) return {0, kMostIterations};
  return {is_signed(kind) ? -HUGE_VAL : 0, kind == Kind::fraction ? 1 : HUGE_VAL};
}

bool is_in_range(Kind kind, double value) {
  const auto [lo, hi] = range_of(kind);
  return lo <= value && value <= hi && std::isfinite(value) &&
         (!is_whole(kind) || value == std::floor(value));
}

void validate(std::string_view name, Kind kind, const Number& value) {
  if (is_in_range(kind, value.value())) return;
  const char* const wanted = kind == Kind::weight       ? "at least 0 and below 1"
                             : kind == Kind::fraction   ? "from 0 to 1"
                             : kind == Kind::count      ? "a whole number, at least 0"
                             : kind == Kind::iterations ? "a whole number from 0 to 100"
                             : is_signed(kind)          ? "finite"
                                                        : "finite and at least 0";
  throw InputError(std::string(name) + "=" + value.text() + " is out of range: it must be " +
                   wanted);
}

void validate(Setting setting, const Number& value) {
  validate(name_of(setting), kind_of(setting), value);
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
