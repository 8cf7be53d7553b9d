// The envelopes of a quantising store and of a Newton-Schulz iteration.

#include "support/campaign.h"
#include "support/errors.h"
#include "support/honest_codec.h"
#include "support/honest_iteration.h"
#include "truestep/oracle/check.h"
#include "truestep/oracle/envelope/codes.h"
#include "truestep/oracle/envelope/iteration_by_entries.h"
#include "truestep/reference/exact_optimizer.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {
namespace {

TEST(Codecs, HonestStoresRaiseNoAlarm) {
  const CampaignResult result = run_campaign(1, 500'000, honest_codec_trace);
  EXPECT_EQ(result.alarms, std::vector<std::uint64_t>{})
      << "replay: honest_campaign codecs --save SEED FILE";
  EXPECT_GT(result.all.judged, 2 * result.all.unjudged);
}

TEST(Iterations, HonestSpellingsRaiseNoAlarm) {
  const CampaignResult result = run_campaign(1, 50'000, honest_muon_trace);
  EXPECT_EQ(result.alarms, std::vector<std::uint64_t>{})
      << "replay: honest_campaign muon --save SEED FILE";
  EXPECT_GT(result.all.judged, 2 * result.all.unjudged);
}

TEST(Codecs, TheStoresOwnBudgetsAreNeeded) {
  const auto outside_with = [](double share, CodecKind kind) {
    const Codec codec(kind);
    Dice dice(1);
    std::size_t outside = 0;
    for (int round = 0; round < 64; ++round) {
      std::vector<double> lo(codec.block_size);
      for (double& value : lo) value = static_cast<float>(dice.sized(-6, 0));
      std::vector<double> hi = lo, seen = lo;
      pass_through(codec, false, seen, dice);
      std::array<oracle::Bounds, 1> scales;
      oracle::CodeEnvelope(codec, false, {.budget_share = share})
          .store({lo.data(), hi.data()}, lo.size(), seen.data(), scales, true);
      for (std::size_t i = 0; i < lo.size(); ++i)
        outside += seen[i] < lo[i] || hi[i] < seen[i] ? 1 : 0;
    }
    return outside;
  };
  for (const CodecKind kind : {CodecKind::bitsandbytes, CodecKind::torchao_8bit,
                               CodecKind::torchao_4bit, CodecKind::torchao_fp8}) {
    EXPECT_EQ(outside_with(1, kind), 0U);
    EXPECT_GT(outside_with(0.25, kind), 0U);
  }
}

TEST(Iterations, AnIterationsOwnBudgetsAreNeeded) {
  const auto outside_with = [](double share, Format format) {
    const oracle::IterationRounder rounder(format, IterationRounding::any, share);
    const Profile profile{.iteration = format, .iteration_rounding = IterationRounding::any};
    const std::array<oracle::Polynomial, 1> exact{
        {{{3.4445, 3.4445}, {-4.775, -4.775}, {2.0315, 2.0315}}}};
    const std::array<HonestIteration::Triple, 1> triples{{{3.4445, -4.775, 2.0315}}};
    std::size_t outside = 0;
    for (std::uint64_t seed = 0; seed < 20'000; ++seed) {
      std::vector<double> x{round_to(format, Dice(seed).sized(-8, -1))};
      const oracle::Bounds allowed = iterate_alone({x[0], x[0]}, exact, rounder);
      HonestIteration(profile, Format::float32, seed).iterate(x, {0, {1, 1}, {1, 1}}, triples);
      outside += x[0] < allowed.lo || allowed.hi < x[0] ? 1 : 0;
    }
    return outside;
  };
  for (const Format format : {Format::float32, Format::bfloat16}) {
    EXPECT_EQ(outside_with(1, format), 0U);
    EXPECT_GT(outside_with(0.25, format), 0U);
  }
}

// The rows of this matrix are at right angles, and have the lengths 5/8 and 5/16.
TEST(Iterations, TheReferenceMapsEachSingularValueByThePolynomial) {
  const reference::WorkingPrecision precision(50);
  const Rule rule = parse_rule("{x = newton_schulz(g, 2, 3, -4, 2)}");
  const std::array entries{0.375, 0.5, 0.0, -0.25, 0.1875, 0.0};
  reference::Vector<reference::Real> x(6), g(6);
  for (reference::Index i = 0; i < 6; ++i) x[i] = g[i] = entries.at(i);
  reference::ExactOptimizer<reference::Real>(rule, {{2, 3}})
      .step(1, rule.settings, {&x, 1}, {&g, 1});
  for (reference::Index i = 0; i < 6; ++i) {
    reference::Real length = i < 3 ? 0.625 : 0.3125, expected = g[i];
    for (int iteration = 0; iteration < 2; ++iteration) {
      const reference::Real square = length * length, factor = 3 - 4 * square + 2 * square * square;
      length *= factor;
      expected *= factor;
    }
    EXPECT_EQ(x[i], expected);
  }
}

TEST(RuleString, ACodecAndAnIterationReadBackAsTheyArePrinted) {
  for (const char* text :
       {"bitsandbytes.adamw8bit codec=none",
        "torch.adam codec=torchao-4bit block_size=64 min_8bit_size=0",
        "torchao.adamw8bit encoder=keep-sign signed_book=true", "torch.muon iteration=none",
        "torch.muon ns_coefficients=(2, -1.5, 0.5) adjust_lr_fn=match_rms_adamw",
        "torch.muon iteration_rounding=stored"}) {
    const Rule rule = parse_rule(text), again = parse_rule(to_string(rule));
    EXPECT_TRUE(again.profile == rule.profile && again.options == rule.options) << text;
    EXPECT_NE(to_string(rule), to_string(parse_rule(rule.dialect))) << text;
  }
}

TEST(RuleString, RefusesWordsThatMeanNothingForTheRule) {
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"torch.adam block_size=64", "needs codec="},
           {"torchao.adam8bit block_size=100", "power of two"},
           {"torchao.adamfp8 encoder=grid", "grid"},
           {"torch.adam iteration=bfloat16", "iteration"},
           {"torch.muon iteration=float16", "float64, float32 or bfloat16"},
           {"torch.muon adjust_lr_fn=other", "match_rms_adamw"},
           {"torch.muon ns_steps=2.5", "ns_steps"},
           {"{state n=0\nn = n + sign(g)\nx = x - n} codec=bitsandbytes", "whole numbers"},
           {"{x = x - newton_schulz(g, 5, 1, 2)}", "coefficients"}})
    EXPECT_TRUE(refuses([&text = text] { parse_rule(text); }, words)) << text;
}

}  // namespace
}  // namespace truestep::testing
