#include "truestep/oracle/siblings.h"

#include <algorithm>

#include "truestep/reference/template/plan.h"

namespace truestep::oracle {
namespace {

bool lr_varies(const Rule& rule, const TraceTensor& tensor) {
  const auto& column = tensor.columns[Setting::lr];
  if (column && std::ranges::min(column->values) != std::ranges::max(column->values)) return true;
  return rule.schedule == Schedule::inverse_sqrt || rule.schedule == Schedule::inverse ||
         rule[Setting::lr_decay] != 0;
}

void simplify_moments(Axes& axes, const Rule& rule) {
  // h^0 = 1, and only the factor sqrt(c2) is left of the accumulator.
  if (axes.power == Power::gamma && rule[Setting::gamma] == 0 && !axes.corrects_v()) {
    axes.accumulator = Accumulator::none;
  }
  if (axes.averages_gradient() && rule[Setting::beta1] == 0) axes.numerator = Numerator::gradient;
  if (axes.numerator != Numerator::sign) axes.sign_of_zero = {};
  const bool m = axes.corrects_m();
  const bool v = axes.corrects_v() && rule[Setting::beta2] != 0;
  if (!m && !v) {
    axes.correction = Correction::off;
  } else if (axes.correction != Correction::lagged) {
    axes.correction = !m ? Correction::v_only : !v ? Correction::m_only : Correction::on;
  }

  if (axes.accumulator == Accumulator::none) axes.eps = EpsPlace::none;
  if (axes.accumulator == Accumulator::none || rule[Setting::gamma] == 1) axes.power = {};
  if (!axes.averages_square()) axes.maximum = Maximum::none;  // a sum never falls
  if (!v && axes.maximum == Maximum::hat) axes.maximum = Maximum::raw;
  if (!v || (axes.eps == EpsPlace::none && rule[Setting::eps_root] == 0)) axes.eps_scale = {};
}

/// One spelling for all axes that give the same parameters at these settings.
Axes simplified(const Rule& given, const TraceTensor& tensor) {
  const Rule rule = tensor.loudest(given);
  Axes axes = active_axes(rule);
  simplify_moments(axes, rule);
  if (axes.momentum == Momentum::none || !lr_varies(rule, tensor)) axes.lr = {};
  if (axes.momentum == Momentum::none || rule[Setting::dampening] == 0) axes.first_step = {};
  return reference::plan_step(rule, axes, rule.settings, 1, true).axes;
}

std::vector<Axes> simplified(const Rule& rule, const Trace& trace) {
  std::vector<Axes> all;
  for (const TraceTensor& tensor : trace.tensors) all.push_back(simplified(rule, tensor));
  return all;
}

}  // namespace

std::vector<Sibling> siblings_of(const Rule& rule, const Trace& trace) {
  std::vector<std::vector<Axes>> seen{simplified(rule, trace)};
  std::vector<Sibling> siblings;
  for (const Axis& axis : all_axes()) {
    for (std::size_t value = 0; value < axis.values.size(); ++value) {
      Rule other = rule;
      axis.set(other.axes, value);
      if (other.axes.accumulator == Accumulator::norm &&
          rule.axes.accumulator != Accumulator::norm) {
        continue;
      }
      std::vector<Axes> function = simplified(other, trace);
      if (std::ranges::find(seen, function) != seen.end()) continue;
      seen.push_back(std::move(function));
      const AxisValue& named = axis.values[value];
      siblings.push_back({"axis." + std::string(axis.name) + "=" + std::string(named.name),
                          std::string(named.meaning), std::move(other)});
    }
  }
  return siblings;
}

std::vector<std::string> differences(const Rule& rule, const Rule& other, const Trace& trace) {
  const std::vector<Axes> ours = simplified(rule, trace);
  const std::vector<Axes> theirs = simplified(other, trace);
  std::vector<std::string> meanings;
  for (const Axis& axis : all_axes()) {
    if (axis.get(rule.axes) == axis.get(other.axes)) continue;
    if (std::ranges::equal(ours, theirs, {}, axis.get, axis.get)) continue;
    meanings.emplace_back(axis.value_in(other.axes).meaning);
  }
  return meanings;
}

}  // namespace truestep::oracle
