#include "truestep/oracle/variants/siblings.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "truestep/oracle/variants/mutations.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/state.h"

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

Axes simplified_factored(const Rule& rule, bool lr_varies) {
  Axes axes = active_axes(rule);
  if (axes.step_size == StepSize::relative && rule[Setting::lr] == 0.01 && !lr_varies)
    axes.step_size = StepSize::capped;
  axes.eps = {};
  if (axes.decay == Decay::none && axes.parameter_scale == ParameterScale::after_decay) {
    axes.parameter_scale = ParameterScale::before_decay;
  }
  if (axes.decay_scale == DecayScale::step && axes.parameter_scale == ParameterScale::off &&
      axes.step_size == StepSize::lr) {
    axes.decay_scale = DecayScale::lr;
  }
  return axes;
}

/// What the tensor's shape and steps also hide of a factored rule.
void simplify_for(const TraceTensor& tensor, const Rule& rule, Axes& axes) {
  const auto factors = factors_of(rule, tensor.shape);
  const bool last_two =
      factors && std::min(factors->row_axis, factors->col_axis) + 2 == tensor.shape.size();
  axes.factoring = !factors ? Factoring::none : last_two ? Factoring::last_two : Factoring::largest;
  const auto last = static_cast<double>(std::ranges::max(*tensor.step_numbers));
  if (axes.step_size == StepSize::capped && rule[Setting::lr] * std::sqrt(last) <= 1) {
    axes.step_size = StepSize::lr;
  }
}

Axes simplified(const Rule& given, const TraceTensor& tensor) {
  const Rule rule = tensor.loudest(given);
  Axes axes = essential_axes(rule, lr_varies(rule, tensor));
  if (axes.factored) simplify_for(tensor, rule, axes);
  return axes;
}

std::vector<Axes> simplified(const Rule& rule, const Trace& trace) {
  std::vector<Axes> all;
  for (const TraceTensor& tensor : trace.tensors) all.push_back(simplified(rule, tensor));
  return all;
}

std::vector<Sibling> mutants_of(const Rule& rule, const std::set<std::string>& except) {
  std::vector<Sibling> mutants;
  std::map<std::string, int> counts;
  for (const Mutation& mutation : *mutations_of(*rule.formula)) {
    if (!mutation.is_a_rival) continue;
    const int count = ++counts[mutation.text];
    const std::string name = mutation.text + (count == 1 ? "" : " (" + std::to_string(count) + ")");
    if (!except.contains(name))
      mutants.push_back({name, "with " + mutation.rewritten, mutation.applied_to(rule)});
  }
  return mutants;
}

}  // namespace

Axes essential_axes(const Rule& rule, bool lr_varies) {
  if (rule.axes.factored) return simplified_factored(rule, lr_varies);
  Axes axes = active_axes(rule);
  simplify_moments(axes, rule);
  if (axes.momentum == Momentum::none || !lr_varies) axes.lr = {};
  if (axes.momentum == Momentum::none || rule[Setting::dampening] == 0) axes.first_step = {};
  if (rule[Setting::lr] == 1 && !lr_varies) axes.decay_scale = {};
  if (rule[Setting::momentum] == 0 && dialect_of(rule).skips_zero_momentum())
    axes.momentum = Momentum::none;
  if (axes.accumulator != Accumulator::none) return axes;
  if (axes.decay == Decay::l2_squares) axes.decay = Decay::none;
  // For plain SGD, x - lr (g + wd x) is (1 - lr wd) x - lr g.
  if (axes.decay == Decay::l2 && axes.numerator == Numerator::gradient &&
      axes.momentum == Momentum::none) {
    axes.decay = Decay::pre;
    axes.decay_scale = DecayScale::lr;
  }
  return axes;
}

double effective_value(const Rule& rule, Setting setting) {
  if (is_active(rule, setting)) return rule[setting];
  return setting == Setting::gamma ? 1 : 0;
}

const Rule& defaults_of(const Dialect& dialect) {
  static std::mutex mutex;
  static std::map<std::string_view, Rule> known;
  const std::scoped_lock lock(mutex);
  if (!known.contains(dialect.name)) known[dialect.name] = parse_rule(dialect.name);
  return known[dialect.name];
}

Rule ported(const Rule& rule, const Dialect& to, bool keep_defaults) {
  const Rule& defaults = defaults_of(find_dialect(rule.dialect));
  const Rule& theirs = defaults_of(to);
  Rule other = rule;
  other.dialect = to.name;
  other.options = theirs.options;
  other.settings = theirs.settings;
  for (auto& [option, on] : other.options) {
    const auto ours = rule.options.find(option);
    if (ours != rule.options.end() &&
        (keep_defaults || ours->second != defaults.options.at(option))) {
      on = ours->second;
    }
  }
  other.axes = dialect_axes(other);
  for (const Setting setting : kSettings) {
    const bool given = setting == Setting::lr || rule[setting] != defaults[setting] ||
                       (keep_defaults && accepts(rule, setting));
    if (given && accepts(other, setting)) other.settings[setting] = rule.settings[setting];
  }
  return other;
}

std::vector<Sibling> siblings_of(const Rule& rule, const Trace& trace,
                                 const std::set<std::string>& except) {
  if (rule.formula) return mutants_of(rule, except);
  std::vector<std::vector<Axes>> seen{simplified(rule, trace)};
  std::vector<Sibling> siblings;
  for (const Axis& axis : axes_of(rule.axes)) {
    for (std::size_t value = 0; value < axis.values.size(); ++value) {
      Rule other = rule;
      axis.set(other.axes, value);
      if (other.axes.accumulator == Accumulator::norm &&
          rule.axes.accumulator != Accumulator::norm) {
        continue;
      }
      if (other.axes.start == Start::eps && rule.axes.start != Start::eps) continue;
      std::vector<Axes> function = simplified(other, trace);
      if (std::ranges::find(seen, function) != seen.end()) continue;
      seen.push_back(std::move(function));
      const AxisValue& named = axis.values[value];
      siblings.push_back({"axis." + std::string(axis.name) + "=" + std::string(named.name),
                          std::string(named.meaning), std::move(other), std::string(axis.name),
                          named.name == "none" || named.name == "minimize"});
    }
  }
  std::erase_if(siblings, [&](const Sibling& sibling) { return except.contains(sibling.change); });
  return siblings;
}

std::vector<Departure> departures(const Rule& rule, const Rule& other, const Trace& trace) {
  const std::vector<Axes> ours = simplified(rule, trace);
  const std::vector<Axes> theirs = simplified(other, trace);
  std::vector<Departure> found;
  const bool same_template = rule.axes.factored == other.axes.factored;
  if (!same_template)
    found.push_back({"factoring", other.axes.factored ? "it is Adafactor" : "it is not Adafactor"});
  for (const Axis& axis : axes_of(rule.axes)) {
    if (!same_template || axis.get(rule.axes) == axis.get(other.axes)) continue;
    if (std::ranges::equal(ours, theirs, {}, axis.get, axis.get)) continue;
    found.push_back({std::string(axis.name), std::string(axis.value_in(other.axes).meaning)});
  }
  for (const Setting setting : kSettings) {
    const double value = effective_value(other, setting);
    if (trace.tensors.front().columns[setting] || value == effective_value(rule, setting)) continue;
    found.push_back(
        {to_string(setting), to_string(setting) + " is " + shortest_decimal(value), true});
  }
  return found;
}

std::vector<std::string> differences(const Rule& rule, const Rule& other, const Trace& trace) {
  std::vector<std::string> clauses;
  for (const Departure& one : departures(rule, other, trace)) clauses.push_back(one.clause);
  return clauses;
}

}  // namespace truestep::oracle
