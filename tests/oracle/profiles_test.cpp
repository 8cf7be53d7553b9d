// Profiles with a hidden part of the parameter, or with wider errors.

#include <gtest/gtest.h>

#include "support/honest_subject.h"
#include "support/memory.h"
#include "support/scenarios.h"
#include "truestep/oracle/check.h"
#include "truestep/oracle/gtest.h"
#include "truestep/oracle/judge/judge.h"
#include "truestep/oracle/report/verdict.h"

namespace truestep::testing {
namespace {

/// SGD on 16-bit weights. It keeps what a store loses in its m, unless that is `forgotten`.
std::unique_ptr<Subject> kahan_sgd(Format format, bool forgotten) {
  return oracle::callback_subject(
      "Kahan", TRUESTEP_BFLOAT16 | TRUESTEP_FLOAT16, 0, [=](const truestep_request& request) {
        const truestep_tensor& x = *request.tensors[0];
        const Memory param(x, x.param), grad(x, x.grad), residual(x, x.m);
        for (std::int64_t i = 0; i < x.size; ++i) {
          const float old = param[i];
          residual.set(
              i, residual[i] - static_cast<float>(x.settings->lr) *
                                   (grad[i] + static_cast<float>(x.settings->weight_decay) * old));
          param.set(i, old + residual[i]);
          residual.set(i, forgotten ? 0 : residual[i] + narrowed(format, old - param[i]));
        }
        return nullptr;
      });
}

TEST(Profiles, KahanSummationPassesOnlyWhereItIsDeclaredAndDone) {
  for (const Format format : {Format::bfloat16, Format::float16}) {
    const auto verdict = [&](const char* profile, bool forgotten) {
      return oracle::probe(*kahan_sgd(format, forgotten),
                           parse_rule(std::string("ggml.sgd lr=0.1 weight_decay=0.1 ") + profile),
                           {format})
          .verdict;
    };
    EXPECT_THAT(kahan_sgd(format, false),
                oracle::Implements("ggml.sgd lr=0.1 weight_decay=0.1 kahan=true", {format}));
    EXPECT_EQ(verdict("kahan=true", true), oracle::Verdict::fail);
    EXPECT_EQ(verdict("compute=float32", false), oracle::Verdict::fail);
  }
}

TEST(Profiles, AProbeFindsOneThatIsNotDeclared) {
  const std::string rule = "ggml.sgd lr=0.1 weight_decay=0.1";
  const oracle::Report report =
      oracle::probe(*kahan_sgd(Format::bfloat16, false), parse_rule(rule), {Format::bfloat16});
  EXPECT_EQ(report.verdict, oracle::Verdict::pass) << to_text(report);
  EXPECT_TRUE(parse_rule(report.rule).profile.kahan) << report.rule;
}

oracle::Verdict verdict_on(const std::string& done, const std::string& declared, Format format) {
  const io::Arrays trace =
      record(*make_honest_subject(3),
             ordinary_run(parse_rule("torch.adamw lr=0.01 " + done), format, {500}, 12, 1));
  return oracle::check(trace, parse_rule("torch.adamw lr=0.01 " + declared)).verdict;
}

TEST(Profiles, EachPassesAsItselfAndFailsATighterOne) {
  for (const auto& [profile, tighter, format] :
       {std::tuple{"approximate=4096", "approximate=4", Format::float32},
        {"scalars=float32", "scalars=float64", Format::float32},
        {"compute=bfloat16 scalars=float64", "compute=float32", Format::bfloat16},
        {"state=float32 rounding=truncate", "state=float32", Format::bfloat16},
        {"state=float32 rounding=stochastic", "state=float32", Format::bfloat16}}) {
    EXPECT_EQ(verdict_on(profile, profile, format), oracle::Verdict::pass) << profile;
    EXPECT_EQ(verdict_on(profile, tighter, format), oracle::Verdict::fail) << profile;
  }
}

oracle::Counts counts_of(const io::Arrays& arrays, const std::string& rule) {
  const oracle::Trace trace = oracle::bind_trace(arrays, parse_rule(rule));
  return oracle::Judge(trace, parse_rule(rule), {}).tally(all_chunks(trace)).all;
}

/// SGD on bfloat16 weights near 1.5, with steps below half a spacing. A store adds
/// noise(t, i) spacings, and truncates.
oracle::Bias bias_of(std::int64_t steps,
                     const std::function<double(std::int64_t, std::size_t)>& noise) {
  constexpr std::size_t size = 1024;
  Dice dice(1);
  std::vector<double> x(size, 1.5), grads;
  for (std::int64_t t = 0; t < steps; ++t) {
    for (std::size_t i = 0; i < size; ++i) {
      grads.push_back(round_to(Format::bfloat16, dice.uniform(0.5, 1.5)));
      x.push_back(
          directed(Format::bfloat16, x[x.size() - size] - 0x1p-9 * grads.back(), noise(t, i)));
    }
  }
  const auto rows = static_cast<std::size_t>(steps);
  const io::Arrays arrays{{{"param", io::Array::of({rows + 1, size}, Format::bfloat16, x)},
                           {"grad", io::Array::of({rows, size}, Format::bfloat16, grads)}}};
  const oracle::Counts counts = counts_of(arrays, "paper.sgd lr=0x1p-9 rounding=stochastic");
  EXPECT_EQ(counts.outside, 0U);
  return counts.bias;
}

TEST(Profiles, UnbiasedNoiseIsNeverCalledBiasedHoweverAStepSharesIt) {
  for (const std::size_t sharing : {1, 32, 512, 1024}) {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      const oracle::Bias bias = bias_of(seed % 2 == 0 ? 3 : 40, [&](std::int64_t t, std::size_t i) {
        return Dice(seed << 40 | static_cast<std::uint64_t>(t) << 20 | i / sharing).uniform();
      });
      EXPECT_FALSE(bias.is_biased()) << sharing << " " << seed;
      if (sharing == 1) {
        EXPECT_EQ(bias.noise(), oracle::Noise::fair);
      } else if (sharing == 1024 && seed % 2 == 1) {
        EXPECT_EQ(bias.noise(), oracle::Noise::shared);
      }
    }
  }
}

TEST(Profiles, ABiasIsConfirmedOnceSharedNoiseCannotExplainIt) {
  Dice dice(2);
  const auto truncating = [](std::int64_t, std::size_t) { return 0.0; };
  const auto nearest = [](std::int64_t, std::size_t) { return 0.5; };
  const auto narrow = [&](std::int64_t, std::size_t) { return dice.uniform(0, 0.5); };
  EXPECT_EQ(bias_of(4, truncating).noise(), oracle::Noise::biased_or_shared);
  EXPECT_EQ(bias_of(20, truncating).noise(), oracle::Noise::biased);
  EXPECT_EQ(bias_of(40, nearest).noise(), oracle::Noise::biased_or_shared);
  EXPECT_EQ(bias_of(80, nearest).noise(), oracle::Noise::biased);
  EXPECT_EQ(bias_of(40, narrow).noise(), oracle::Noise::biased);
}

TEST(Profiles, RoundingToNearestDoesNotPassAsStochasticWhereItsErrorsCancel) {
  const auto run = ordinary_run(parse_rule("paper.sgd lr=0.1"), Format::bfloat16, {2000}, 3, 1);
  const oracle::Bias bias =
      counts_of(record(*make_honest_subject(3), run), "paper.sgd lr=0.1 rounding=stochastic").bias;
  EXPECT_FALSE(bias.drifts());
  EXPECT_EQ(bias.noise(), oracle::Noise::biased_or_shared);
}

/// SGD whose stores all take one random number in each step.
TEST(Profiles, SharedNoiseIsInconclusiveInACheckAndInAProbe) {
  const auto subject = oracle::callback_subject(
      "shared noise", TRUESTEP_BFLOAT16, 0,
      [dice = Dice(1)](const truestep_request& request) mutable {
        const truestep_tensor& x = *request.tensors[0];
        const Memory param(x, x.param), grad(x, x.grad);
        const double noise = dice.uniform();
        for (std::int64_t i = 0; i < x.size; ++i)
          param.set(i, directed(Format::bfloat16, param[i] - x.settings->lr * grad[i], noise));
        return nullptr;
      });
  const Rule rule = parse_rule("paper.sgd lr=1e-4 compute=float32 rounding=stochastic");
  auto run = ordinary_run(rule, Format::bfloat16, {2000}, 20, 1);
  run.gradients = [](std::int64_t /*t*/, Tensors params) {
    for (double& value : params[0].values) value *= 32;
    return params;
  };
  for (const oracle::Report& report : {oracle::check(record(*subject, run), rule),
                                       oracle::probe(*subject, rule, {Format::bfloat16})}) {
    EXPECT_EQ(report.verdict, oracle::Verdict::inconclusive) << to_text(report);
    EXPECT_EQ(report.reason, oracle::doubt_about(oracle::Noise::shared));
    EXPECT_FALSE(report.lr_resolution);
  }
}

// Its steps go either way, so their errors cancel.
TEST(Profiles, TruncationIsInsideTheStochasticEnvelopeAndFailsItsBiasTest) {
  const auto run = ordinary_run(parse_rule("paper.sgd lr=0.01 rounding=truncate"), Format::bfloat16,
                                {2000}, 12, 1);
  const oracle::Report report = oracle::check(record(*make_honest_subject(3), run),
                                              parse_rule("paper.sgd lr=0.01 rounding=stochastic"));
  EXPECT_EQ(report.verdict, oracle::Verdict::fail) << to_text(report);
  EXPECT_EQ(report.outside, 0U);
}

TEST(Profiles, AdafactorIsHeldToWhatKeepsItsSmallSteps) {
  for (const std::string dialect :
       {"torch.adafactor", "optax.adafactor min_factored=2 beta1=0.5", "keras.adafactor"}) {
    const std::string rule = dialect + " lr=1e-3 weight_decay=1e-4 compute=float32 state=float32 ";
    const auto trace_of = [&](const std::string& profile) {
      auto run = with_shapes(
          ordinary_run(parse_rule(rule + profile), Format::bfloat16, {120}, 160, 1), {{10, 12}});
      run.gradients = [first = run.gradients(1, run.start)](std::int64_t, const Tensors&) {
        return first;
      };
      return record(*make_honest_subject(3), run);
    };
    const io::Arrays plain = trace_of("");
    for (const char* profile : {"master=float32", "kahan=true", "rounding=stochastic"}) {
      SCOPED_TRACE(rule + profile);
      const io::Arrays kept = trace_of(profile);
      EXPECT_EQ(oracle::check(kept, parse_rule(rule + profile)).verdict, oracle::Verdict::pass);
      EXPECT_GT(counts_of(kept, rule).outside, 0U);
      const oracle::Counts lost = counts_of(plain, rule + profile);
      EXPECT_TRUE(lost.outside > 0 || lost.bias.is_biased());
    }
  }
}

TEST(Hazards, AVThatUnderflowsWhileMDoesNot) {
  const auto has_it = [](const std::string& rule, Format format, double size, bool show_state) {
    auto run = ordinary_run(parse_rule(rule), format, {50}, 3, 1);
    run.show_state = show_state;
    run.gradients = [size](std::int64_t /*t*/, Tensors grads) {
      std::ranges::fill(grads[0].values, size);
      return grads;
    };
    const oracle::Report report = oracle::check(record(*make_honest_subject(3), run), run.rule);
    return std::ranges::count(report.hazards, "underflowing v", &oracle::Hazard::name) == 1;
  };
  for (const bool shown : {false, true}) {
    EXPECT_TRUE(has_it("torch.adamw compute=float32", Format::float16, 1e-4, shown));
    EXPECT_TRUE(has_it("torch.adamw eps=0", Format::float32, 1e-25, shown));
    EXPECT_FALSE(has_it("torch.adamw compute=float32", Format::float16, 0.5, shown));
    EXPECT_FALSE(has_it("torch.adamw compute=float32", Format::float16, 2e-7, shown));  // m too
    EXPECT_FALSE(has_it("torch.adamw compute=float32 eps=1e-3", Format::float16, 1e-4, shown));
    EXPECT_FALSE(has_it("torch.adamw state=float32", Format::float16, 1e-4, shown));
    EXPECT_FALSE(has_it("torch.adamw compute=float32", Format::bfloat16, 1e-4, shown));
  }
}

// Steps of a fraction of a spacing, which rounding to nearest loses.
TEST(Profiles, AFloat32ParameterBesideStochasticStateIsNotHeldToTheBiasTest) {
  const std::string rule = "torch.sgd lr=1e-8 momentum=0.5 state=bfloat16 ";
  auto run = ordinary_run(parse_rule(rule), Format::float32, {4000}, 12, 1);
  run.gradients = [](std::int64_t /*t*/, Tensors params) { return params; };
  const oracle::Report report =
      oracle::check(record(*make_honest_subject(3), run), parse_rule(rule + "rounding=stochastic"));
  EXPECT_NE(report.verdict, oracle::Verdict::fail) << to_text(report);
}

}  // namespace
}  // namespace truestep::testing
