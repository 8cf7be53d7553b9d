// The primitives that only formulas widest_gap: each contains its value, and is no wider than the
// budget that docs/envelope.md gives it.

#include "support/campaign.h"
#include "support/dice.h"
#include "support/honest_formula.h"
#include "support/mutants.h"
#include "support/properties.h"
#include "truestep/oracle/check.h"
#include "truestep/oracle/judge/judge.h"
#include "truestep/oracle/judge/run_envelope.h"
#include "truestep/oracle/probe/probe.h"
#include "truestep/reference/exact_optimizer.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {
namespace {

struct Primitive {
  const char* name;
  const char* value;  ///< the new x
  /// In units of u, beside the store's rounding. It is given the exact value and Σ|g|.
  double (*budget)(double x, double g, double value, double total);
};

constexpr double kElements = 37;
double size(double a) { return std::abs(a); }
double none(double /*x*/, double /*g*/, double /*value*/, double /*total*/) { return 0; }
double of_exp(double value) { return 4 * (1 + size(std::log(size(value)))) * size(value); }

// clang-format off
const std::array<Primitive, 17> kPrimitives{{
    {"Abs", "abs(g)", none},
    {"Min", "min(g, x)", none},
    {"Less", "g < x", none},
    {"AtMostAndEqual", "(g <= x) or not (g == x)", none},
    {"Where", "where(g > 0, g, x)", none},
    {"WholeNumbers", "(g > 0) + (x > 0) + 300 * t", none},
    {"Product", "g * x * abs(x)", [](double, double, double value, double) { return 3 * size(value); }},
    {"SignedQuotient", "x / g", [](double, double, double value, double) { return 3 * size(value); }},
    {"Sum", "g - x + abs(g) - abs(x)", [](double x, double g, double, double) { return 4 * 2 * (size(x) + size(g)); }},
    {"LongSumOfTheParameter", "x - g - abs(g) + abs(x) - min(g, x) - max(g, x)", [](double x, double g, double, double) { return 4 * 3 * (size(x) + size(g)); }},
    {"SignedScalar", "g * (3 - 4 * t)", [](double, double g, double, double) { return (2 * 7 + 4 * 4 + 3) * size(g); }},
    {"Exp", "exp(g)", [](double, double, double value, double) { return of_exp(value); }},
    {"Log", "log(abs(g))", [](double, double, double value, double) { return 4 * (1 + size(value)); }},
    {"Power", "abs(x)^g", [](double, double g, double value, double) { return of_exp(value) + size(g) * value; }},
    {"WholePower", "g^5", [](double, double, double value, double) { return of_exp(value) + 5 * size(value); }},
    {"SumOverATensor", "sum(g)", [](double, double, double, double total) { return (kElements + 15) * total; }},
    {"MeanOfLikeSigns", "mean(abs(g))", [](double, double, double value, double) { return (kElements + 15) * value; }},
}};
// clang-format on

class EachPrimitive : public ::testing::TestWithParam<Primitive> {};

TEST_P(EachPrimitive, ContainsTheExactValueAndKeepsToItsBudget) {
  const Rule rule = parse_rule(std::string("{x = ") + GetParam().value + "}");
  const reference::WorkingPrecision precision(50);
  const double u = info(Format::float32).unit_roundoff;
  EXPECT_TRUE(rc::check([&] {
    Dice dice(draw_seed());
    std::vector<double> x(kElements), g(kElements);
    reference::Vector<reference::Real> exact_x(x.size()), exact_g(x.size());
    double total = 0;
    for (reference::Index i = 0; i < exact_x.size(); ++i) {
      exact_x[i] = x[i] = static_cast<float>(dice.sized(-6, 2));
      exact_g[i] = g[i] = dice.one_in(8) ? x[i] : static_cast<float>(dice.sized(-6, 2));
      total += size(g[i]);
    }
    reference::ExactOptimizer<reference::Real>(rule, {{x.size()}})
        .step(1, rule.settings, {&exact_x, 1}, {&exact_g, 1});
    oracle::RunEnvelope envelope(rule, Format::float32, x.size());
    const oracle::Range allowed = envelope.step(rule.settings, x, g);
    for (reference::Index i = 0; i < exact_x.size(); ++i) {
      const auto value = exact_x[i].convert_to<double>();
      RC_ASSERT(allowed.lo[i] <= round_to(Format::float32, value));
      RC_ASSERT(round_to(Format::float32, value) <= allowed.hi[i]);
      // The store adds u of the value, and the rest covers terms of the second order.
      const double budget = GetParam().budget(x[i], g[i], value, total);
      const double widest_gap =
          budget == 0 ? 0 : (budget + 2 * size(value) + u * budget * budget / size(value)) * u;
      RC_ASSERT(std::max(value - allowed.lo[i], allowed.hi[i] - value) <= widest_gap);
    }
  }));
}

INSTANTIATE_TEST_SUITE_P(FormulaEnvelope, EachPrimitive, ::testing::ValuesIn(kPrimitives),
                         [](const auto& one) { return one.param.name; });

oracle::Report step_to(const std::string& lines, double x, double g, double new_x,
                       const char* profile = "") {
  const io::Arrays trace{{{"param", io::Array::of({2, 1}, Format::float32, std::vector{x, new_x})},
                          {"grad", io::Array::of({1, 1}, Format::float32, std::vector{g})}}};
  return oracle::check(trace, parse_rule("{" + lines + "} " + profile));
}

TEST(FormulaEnvelope, AChoiceThatRoundingDecidesHasBothOutcomesAndNothingBetween) {
  for (const std::string lines : {"x = x - (0.1 * g > x)", "x = where(10 * 0.1 > t, x, x - g / 10)",
                                  "x = x - mean(0.1 * g > x) * (0.1 * g > x)"}) {
    EXPECT_EQ(step_to(lines, 1, 10, 1).outside, 0U) << lines;
    EXPECT_EQ(step_to(lines, 1, 10, 0).outside, 0U) << lines;
    EXPECT_EQ(step_to(lines, 1, 10, 2).outside, 1U) << lines;
  }
  EXPECT_EQ(step_to("x = x - (0.1 * g > x)", 1, 10, 0.5).outside, 1U);
  EXPECT_EQ(step_to("x = where(10 * 0.1 > t, x, x - g / 10)", 1, 10, 0.5).outside, 1U);
  EXPECT_EQ(step_to("x = x - (0.1 * g > x)", 1, 11, 1).outside, 1U);
}

TEST(FormulaEnvelope, WhatMayBeUndefinedIsUnjudgedUnlessItIsNotChosen) {
  for (const std::string value : {"log(g)", "sqrt(g)", "g^0.3", "1 / (g + x)", "exp(-100 * g)"}) {
    EXPECT_EQ(step_to("x = " + value, 1, -1, 7).unjudged, 1U) << value;
    EXPECT_EQ(step_to("x = where(g > 0, " + value + ", x)", 1, -1, 7).outside, 1U) << value;
  }
}

TEST(FormulaEnvelope, HonestEvaluationsRaiseNoAlarmUnlessTheBudgetsAreQuartered) {
  const CampaignResult result = run_campaign(1, 1'000'000, honest_formula_trace);
  EXPECT_EQ(result.alarms, std::vector<std::uint64_t>{})
      << "replay: honest_campaign formulas --save SEED FILE";
  EXPECT_GT(result.all.judged, 9 * result.all.unjudged);
  EXPECT_GT(result.all.alarms_when_quartered, 0U);
}

oracle::Report probe_of(const std::string& claimed, const std::string& computed) {
  return oracle::probe(*make_honest_formula(1, parse_rule("{" + computed + "}")),
                       parse_rule("{" + claimed + "}"));
}

TEST(FormulaProbe, PassesAnAverageOfTheParameter) {
  const std::string text =
      "settings lr=0.01 c=0.1\nstate z=x\nz = z - lr * g\nx = (1 - c) * x + c * z";
  EXPECT_EQ(probe_of(text, text).verdict, oracle::Verdict::pass);
}

TEST(FormulaProbe, TakesLateAndLargeBranches) {
  const std::string head = "settings lr=0.01 k=100\n", plain = head + "x = x - lr * g";
  for (const std::string condition : {"t > k", "size(x) > 1000 * k"}) {
    const std::string text = head + "x = x - lr * where(" + condition + ", 0.1, 1) * g";
    EXPECT_EQ(probe_of(text, text).verdict, oracle::Verdict::pass) << condition;
    const oracle::Report report = probe_of(text, plain);
    EXPECT_EQ(report.verdict, oracle::Verdict::fail) << condition;
    EXPECT_TRUE(report.diagnosis.starts_with("line 2 ")) << to_text(report);
  }
}

TEST(FormulaProbe, FindsTheStepAtWhichAScalarTurns) {
  const std::string head = "settings lr=0.01\n";
  EXPECT_EQ(
      probe_of(head + "x = x - lr * where(0.999^t < 0.01, 0.1, 1) * g", head + "x = x - lr * g")
          .verdict,
      oracle::Verdict::fail);
}

TEST(FormulaProbe, HoldsASubjectToACounter) {
  const std::string head =
      "settings lr=0.1 k=5 pull=0.5\nstate n=0 z=x\nn = where(n == k, 1, n + 1)\nx = x - lr * g\nz "
      "= where(n == k, z + pull * (x - z), z)\n";
  const std::string lookahead = head + "x = where(n == k, z, x)";
  EXPECT_EQ(probe_of(lookahead, lookahead).verdict, oracle::Verdict::pass);
  EXPECT_EQ(probe_of(lookahead, head).verdict, oracle::Verdict::fail);
}

TEST(FormulaProbe, SaysWhichBranchItDidNotTake) {
  const std::string text = "settings lr=0.01\nx = x - lr * where(sqrt(t) > 1000, 0.1, 1) * g";
  const std::string said = to_detailed_text(probe_of(text, text));
  EXPECT_NE(said.find("branches/step-1000000"), std::string::npos) << said;
  EXPECT_NE(said.find("not ruled out  line 2"), std::string::npos) << said;
}

TEST(FormulaProbe, PassesAGradientThatActsAStepLater) {
  const std::string text = "{settings lr=0.01\nstate m=0\nx = x - lr * m\nm = g}";
  EXPECT_EQ(oracle::probe(*make_honest_formula(1), parse_rule(text)).verdict,
            oracle::Verdict::pass);
}

TEST(FormulaEnvelope, AProbeCatchesRandomMutants) {
  const MutantResult result = run_mutants(1, 6);
  EXPECT_EQ(result.missed, (std::map<std::uint64_t, std::string>{}));
  EXPECT_GT(result.right_line, 0U);
}

RC_GTEST_PROP(FormulaEnvelope, EveryTargetGivesTheScalarCounts, ()) {
  const io::Arrays arrays = honest_formula_trace(draw_seed());
  const Rule rule = oracle::recorded_rule(arrays).value();
  const oracle::Trace trace = oracle::bind_trace(arrays, rule);
  // Narrow budgets put the data near the edges, where a difference in the last bit would show.
  const double share = draw_from(std::array{1.0, 0.1});
  const auto counts_on = [&](const std::string& target) {
    return oracle::Judge(trace, rule, {.threads = 1, .target = target, .budget_share = share})
        .tally(all_chunks(trace))
        .all;
  };
  for (const std::string& target : oracle::envelope_targets())
    RC_ASSERT(counts_on(target) == counts_on("scalar"));
}

}  // namespace
}  // namespace truestep::testing
