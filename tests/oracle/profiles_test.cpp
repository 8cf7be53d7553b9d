// Profiles with a hidden part of the parameter, or with wider errors.

#include <gtest/gtest.h>

#include "support/honest_subject.h"
#include "support/memory.h"
#include "support/scenarios.h"
#include "truestep/oracle/check.h"
#include "truestep/oracle/gtest.h"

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

TEST(Profiles, TruncationIsInsideTheStochasticEnvelopeAndFailsItsBiasTest) {
  const auto run = ordinary_run(parse_rule("paper.sgd lr=1e-4 rounding=truncate"), Format::bfloat16,
                                {2000}, 12, 1);
  oracle::Recording outward = run;  // away from zero, where truncation loses every step
  outward.gradients = [](std::int64_t /*t*/, Tensors params) {
    for (double& value : params[0].values) value *= -16;
    return params;
  };
  const oracle::Report report = oracle::check(record(*make_honest_subject(3), outward),
                                              parse_rule("paper.sgd lr=1e-4 rounding=stochastic"));
  EXPECT_EQ(report.verdict, oracle::Verdict::fail) << to_text(report);
  EXPECT_EQ(report.outside, 0U);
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
