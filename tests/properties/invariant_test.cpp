#include "truestep/properties/refutation/invariant.h"

#include "support/properties.h"
#include "support/random_formula.h"
#include "support/scenarios.h"
#include "truestep/properties/refutation/germ.h"
#include "truestep/properties/refutation/period_search.h"
#include "truestep/properties/refutation/steady.h"
#include "truestep/reference/make_method.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {
namespace {

using properties::Circuit;
using properties::Germ;
using properties::GermMath;
using properties::Invariant;
using GermMachine = properties::Machine<Germ, GermMath>;

std::optional<Circuit> circuit_if_any(const Rule& rule) try {
  return properties::circuit_of(rule);
} catch (const Unsupported&) {
  return std::nullopt;
}

Rule drawn_rule(Dice& dice) {
  return dice.coin() ? accepted(accepted_formula(dice)).value() : random_rule(dice);
}

/// The circuit takes each decimal for its nearest double.
Rule with_binary_settings(Rule rule) {
  for (Number& number : rule.settings.values) number = Number::binary(number.value());
  rule.set = {};  // its ends are decimals in the formula
  return rule;
}

RC_GTEST_PROP(Circuit, EnclosesTheExactReference, ()) {
  Dice dice(draw_seed());
  const Rule rule = with_binary_settings(random_rule(dice));
  const std::optional<Circuit> circuit = circuit_if_any(rule);
  RC_PRE(circuit.has_value());
  GermMachine machine(*circuit);
  std::vector<Germ> state = machine.first_state();
  const reference::WorkingPrecision precision(100);
  Germ enclosed(0.125);
  const auto exact = reference::from_template<reference::Real>(
      rule, reference::Vector<reference::Real>::Constant(1, 0.125), {});
  for (int t = 1; t <= 6; ++t) {
    const double g = dice.sized(-3, 3);
    machine.set_step(Germ(t));
    enclosed = machine.step(enclosed, Germ(g), state);
    const auto [lo, hi] = enclosed.ends();
    RC_PRE(!std::isnan(lo));
    exact->step(reference::Vector<reference::Real>::Constant(1, g));
    const auto x = static_cast<double>(exact->x()[0]);
    RC_ASSERT(lo <= x && x <= hi);
  }
}

RC_GTEST_PROP(Germ, HoldsEveryLaterStep, ()) {
  Dice dice(draw_seed());
  const Rule rule = dice.one_in(3)
                        ? parse_rule(dice.pick<std::string>(
                              {"torch.radam beta2=0.9", "torch.nadam", "torch.asgd",
                               "torch.adafactor", "paper.adam lr=1 schedule=inverse-sqrt",
                               "{x = x - t^1.3 * 0.9^t * g / (t + 3)^0.7 + log(t) / t}"}))
                        : drawn_rule(dice);
  const std::optional<Circuit> circuit = circuit_if_any(rule);
  RC_PRE(circuit.has_value());
  const double first = dice.pick({1.0, 7.0, 300.0});
  const double later = first + dice.pick({0.0, 1.0, 40.0, 1e4, 1e9});
  GermMachine all(*circuit), one(*circuit);
  std::vector<Germ> wide(circuit->state.size(), Germ(0.5)), narrow = wide;
  Germ x(0.25), y(0.25);
  for (const double j : {1, 2, 3}) {
    const Germ g(dice.sized(-2, 2));
    all.set_step(Germ(j, first, 1));
    one.set_step(Germ(later + j));
    x = all.step(x, g, wide);
    y = one.step(y, g, narrow);
    RC_ASSERT(std::isnan(x.ends().lo) ||
              (x.ends().lo <= y.ends().hi && y.ends().lo <= x.ends().hi));
  }
}

TEST(Germ, APowerOfTheStepKeepsItsLowerEnd) {
  EXPECT_GT(GermMath().power(Germ(0, 1000, 1), Germ(0.333)).ends().lo, 9.9);
}

TEST(Invariant, EachPartOfItIsChecked) {
  const Circuit circuit = properties::circuit_of(parse_rule("torch.adamw betas=0.5,0.9 lr=0.01"));
  const auto [period, invariant, floor] = properties::search_periods(circuit).found.value();
  const auto holds_with = [&, &period = period, &invariant = invariant](const auto& change) {
    Invariant changed = invariant;
    change(changed);
    return floor_under(circuit, period, changed).has_value();
  };
  EXPECT_TRUE(holds_with([](Invariant&) {}));
  EXPECT_FALSE(holds_with([](Invariant& it) { it.periods = 1; }));
  EXPECT_FALSE(holds_with([](Invariant& it) { it.box[1].hi = it.box[1].lo; }));
  EXPECT_FALSE(holds_with([](Invariant& it) { it.box[1] = {0, 1e6}; }));
  EXPECT_FALSE(holds_with([](Invariant& it) { it.cuts.pop_back(); }));
  EXPECT_FALSE(holds_with([](Invariant& it) { it.cuts = {-0.5, it.radius}; }));

  const Circuit repaired =
      properties::circuit_of(parse_rule("torch.adamw betas=0.5,0.9 lr=0.01 amsgrad=true"));
  EXPECT_FALSE(find_invariant(repaired, period, 2000).has_value());
}

}  // namespace
}  // namespace truestep::testing
