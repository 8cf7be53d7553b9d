#include "scenarios.h"

#include "truestep/rules/dialects.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {
namespace {

double random_setting(Dice& dice, Setting setting) {
  const auto decades = [&](double low, double high) {
    return std::pow(10, dice.uniform(low, high));
  };
  switch (setting) {
    case Setting::lr:
      return dice.one_in(10) ? decades(-12, 4) : decades(-5, 0);
    case Setting::beta1:
    case Setting::beta2:
    case Setting::momentum:
    case Setting::dampening:
      return dice.pick({0.0, 0.5, dice.uniform(), dice.uniform(), 1 - decades(-5, -1)});
    case Setting::gamma:
      return dice.pick({0.0, 0.5, 1.0, dice.uniform(), dice.uniform()});
    case Setting::eps:
    case Setting::eps_root:
      return dice.pick({0.0, decades(-40, 2), decades(-10, -1), decades(-10, -1)});
    case Setting::beta2_power:
      return dice.pick({0.0, 0.5, 1.0, dice.uniform()});
    case Setting::clip_threshold:
      return dice.pick({0.0, 1.0, decades(-2, 2)});
    case Setting::min_factored:
      return dice.pick({0.0, 4.0, 128.0});
    default:
      return dice.one_in(4) ? 0 : decades(-4, 0);
  }
}

void override_an_axis(Dice& dice, Rule& rule) {
  const Axis& axis = dice.pick(axes_of(rule.axes));
  axis.set(rule.axes, dice.below(axis.values.size()));
}

struct Element {
  enum class Pattern : std::uint8_t { noise, constant, impulse, sparse, alternating, cancelling };

  Pattern pattern;
  double size;

  double gradient(Dice& dice, std::int64_t t, double x, const Rule& rule) const {
    switch (pattern) {
      case Pattern::noise:
        return size * dice.uniform(-1, 1);
      case Pattern::constant:
        return size;
      case Pattern::impulse:
        return t % 9 == 1 ? size : 0;
      case Pattern::sparse:
        return dice.one_in(4) ? size * dice.sized(-12, 0) : 0;
      case Pattern::alternating:  // every second m is nearly zero
        return t % 2 == 1 ? size : -size * rule[Setting::beta1];
      case Pattern::cancelling:
        return rule[Setting::weight_decay] == 0 ? size : -rule[Setting::weight_decay] * x;
    }
    return 0;
  }
};

template <class Draw>
Tensors tensors_of(const std::vector<std::size_t>& sizes, const Draw& draw) {
  Tensors tensors;
  for (const std::size_t size : sizes) {
    Tensor& tensor = tensors.emplace_back(Tensor{{size}, std::vector<double>(size)});
    for (double& value : tensor.values) value = draw();
  }
  return tensors;
}

Rule random_dialect(Dice& dice, bool factored) {
  const Dialect* dialect = &dice.pick(axes_dialects());
  while (dialect->axes.factored != factored) dialect = &dice.pick(axes_dialects());
  Rule rule = parse_rule(dialect->name);
  for (auto& [option, on] : rule.options) on = on != dice.one_in(4);
  rule.axes = dialect_axes(rule);
  while (dice.one_in(4)) override_an_axis(dice, rule);
  const bool defaults = dice.one_in(4);
  for (const Setting setting : kSettingsOfAxes) {
    const bool needed = setting == Setting::lr && !rule.has_lr();
    if (!accepts(rule, setting) || (!needed && (defaults || dice.one_in(3)))) continue;
    rule.settings[setting] = Number::decimal(shortest_decimal(random_setting(dice, setting)));
  }
  return rule;
}

}  // namespace

Rule random_adafactor(Dice& dice) { return random_dialect(dice, true); }

Rule random_rule(Dice& dice) {
  Rule rule = random_dialect(dice, false);
  if (dice.one_in(6)) {
    rule.schedule = dice.pick({Schedule::inverse_sqrt, Schedule::fixed_horizon, Schedule::inverse});
  }
  if (rule.schedule == Schedule::fixed_horizon) rule.horizon = 1000;
  if (uses(rule.axes, Setting::beta1) && dice.one_in(10)) rule.beta1_schedule = Schedule::inverse;
  if (dice.one_in(8)) rule.set = {SetKind::box, {Number::decimal("-0.3"), Number::decimal("0.7")}};
  if (rule.axes.accumulator == Accumulator::norm && dice.coin())
    rule.norm_scope = NormScope::tensor;
  return rule;
}

oracle::Recording with_shapes(oracle::Recording run, const std::vector<io::Shape>& shapes) {
  const auto reshaped = [shapes](Tensors tensors) {
    for (std::size_t j = 0; j < tensors.size(); ++j) tensors[j].shape = shapes[j];
    return tensors;
  };
  run.start = reshaped(run.start);
  run.gradients = [reshaped, flat = run.gradients](std::int64_t t, const Tensors& params) {
    return reshaped(flat(t, params));
  };
  return run;
}

oracle::Recording ordinary_run(const Rule& rule, Format format,
                               const std::vector<std::size_t>& sizes, std::int64_t steps,
                               std::uint64_t seed) {
  Dice dice(seed);
  const Tensors start = tensors_of(sizes, [&] { return dice.sized(-8, -4); });
  return {rule, format, start, steps, [dice, sizes](std::int64_t, const Tensors&) mutable {
            return tensors_of(sizes, [&] { return dice.sized(-6, -1); });
          }};
}

oracle::Recording hostile_run(const Rule& rule, Format format,
                              const std::vector<std::size_t>& sizes, std::int64_t steps,
                              std::uint64_t seed) {
  Dice dice(seed);
  const int lowest =
      std::ilogb(info(format).smallest_normal) + std::ilogb(info(format).unit_roundoff);
  const int highest = std::ilogb(info(format).largest) - 1;
  // One overflow would leave a whole norm or mean unjudged, so half of those runs have none.
  const bool capped = !rule.axes.is_element_wise() && dice.coin();
  const auto any_size = [&] {
    if (dice.coin()) return dice.sized(std::max(lowest, -30), 4);
    const int edge = dice.pick({lowest, lowest / 2, highest / 2, highest});  // of g, or of g^2
    const int exponent = dice.coin() ? edge + static_cast<int>(dice.below(41)) - 10
                                     : lowest + static_cast<int>(dice.below(highest - lowest));
    const int top = std::min(exponent, capped ? highest / 4 : highest);
    return dice.sized(top, top);
  };
  const Tensors start = tensors_of(sizes, [&] { return dice.one_in(3) ? 0 : any_size(); });
  std::vector<Element> elements;
  for (const Tensor& tensor : start) {
    for (std::size_t i = 0; i < tensor.values.size(); ++i) {
      elements.push_back({static_cast<Element::Pattern>(dice.below(6)), any_size()});
    }
  }
  return {rule, format, start, steps, [=](std::int64_t t, Tensors grads) mutable {
            const Element* element = elements.data();
            for (Tensor& tensor : grads) {
              for (double& value : tensor.values) value = element++->gradient(dice, t, value, rule);
            }
            return grads;
          }};
}

Rule random_muon(Dice& dice) {
  std::string text = dice.pick<std::string>({"torch", "timm", "optax", "keras"}) + ".muon";
  const bool has_coefficients = text != "timm.muon";
  text += dice.pick({" lr=1e-3", " lr=0.02", " lr=1"});
  text += dice.pick({"", " weight_decay=0", " weight_decay=0.3"});
  text += dice.pick({"", "", " momentum=0", " momentum=0.5"});
  text += dice.pick({"", "", " ns_steps=1", " ns_steps=3", " ns_steps=8"});
  if (has_coefficients)
    text += dice.pick({"", "", " ns_a=1.5 ns_b=-0.5 ns_c=0", " ns_a=2 ns_b=-1.5 ns_c=0.5"});
  Rule rule = parse_rule(text);
  for (auto& [name, on] : rule.options) on = dice.one_in(3) ? !on : on;
  return rule;
}

oracle::Recording patterned_run(const Rule& rule, Format format, const io::Shape& shape,
                                std::int64_t steps, std::uint64_t seed) {
  const auto dice = std::make_shared<Dice>(seed);
  const std::size_t size = io::count_elements(shape), rows = shape[0], cols = size / rows;
  const auto height = dice->pick<std::size_t>({1, 1, 1, 1, 2, rows});
  const std::size_t width = dice->pick<std::size_t>({height, height, 2}), shift = dice->below(cols);
  const double norm = dice->one_in(4) ? dice->sized(-30, 12) : 1;
  Tensor start{shape, {}}, pattern{shape, {}};
  for (std::size_t k = 0; k < size; ++k) {
    const bool is_on = height == rows || k / cols / height == (k + shift) % cols / width;
    pattern.values.push_back(is_on ? norm * dice->sized(height == rows ? -2 : -13, 0) : 0);
    start.values.push_back(dice->coin() ? 0 : dice->sized(-8, 0));
  }
  const bool keeps_signs = dice->coin();
  return {rule, format, {start}, steps, [=](std::int64_t /*t*/, const Tensors& /*params*/) {
            Tensor gradient = pattern;
            for (double& g : gradient.values) g *= dice->uniform(keeps_signs ? 0.3 : -1, 1);
            return Tensors{gradient};
          }};
}

}  // namespace truestep::testing
