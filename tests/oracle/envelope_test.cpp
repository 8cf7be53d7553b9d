#include "support/campaign.h"
#include "support/properties.h"
#include "support/scenarios.h"
#include "truestep/oracle/check.h"
#include "truestep/oracle/envelope/arithmetic.h"
#include "truestep/oracle/envelope/bounds.h"
#include "truestep/reference/reference_subject.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {
namespace {

class EachFormat : public ::testing::TestWithParam<Format> {};

TEST_P(EachFormat, TheEnvelopeContainsTheMpfrResult) {
  std::uint64_t judged = 0;
  EXPECT_TRUE(rc::check([&] {
    Dice dice(draw_seed());
    const Rule rule = random_rule(dice);
    const auto make_run = draw(0, 1) == 0 ? ordinary_run : hostile_run;
    oracle::Recording run =
        make_run(rule, GetParam(), {draw<std::size_t>(1, 40)}, draw(1, 20), dice.bits());
    run.show_state = draw(0, 1) == 1;
    // Hidden state in the compute format stands for the exact state too.
    if (!run.show_state && GetParam() == Format::float32)
      run.rule.profile.state.values.fill(Format::float64);
    io::Arrays trace;
    try {
      trace = record(*reference::make_subject(), run);
    } catch (const InputError&) {
      RC_DISCARD("the exact rule divides by zero");
    }
    const oracle::Report report = oracle::check(trace, rule);
    RC_LOG() << to_text(report);
    RC_ASSERT(report.outside == 0U);
    judged += report.checked;
  }));
  EXPECT_GT(judged, 0U);
}

INSTANTIATE_TEST_SUITE_P(Envelope, EachFormat, ::testing::ValuesIn(kFormats));

TEST(Envelope, HonestProgramsRaiseNoAlarmUnlessTheBudgetsAreQuartered) {
  const CampaignResult result = run_campaign(1, 3'000'000);
  EXPECT_EQ(result.alarms, std::vector<std::uint64_t>{})
      << "replay: honest_campaign --save SEED FILE";
  EXPECT_GT(result.all.judged, result.all.unjudged);
  for (const auto& [name, part] : result.parts) EXPECT_GT(part.alarms_when_quartered, 0U) << name;
}

// A seed of the long campaign: Adafactor's factors, each under a root of its own.
TEST(Envelope, HonestSeparateRootsRaiseNoAlarm) {
  EXPECT_EQ(run_campaign(731, 1).alarms, std::vector<std::uint64_t>{});
}

// max(1, h) bounds the exact power, but exp(log h) in float32 can be more than h.
TEST(Envelope, APowerWhoseBaseMayBeZeroKeepsItsRoundingError) {
  const FormatInfo format = info(Format::float32);
  int beyond = 0;
  for (int whole = 2; whole < 100; ++whole) {
    const auto h = static_cast<float>(whole);
    const float power = std::exp(std::log(h));
    beyond += power > h ? 1 : 0;
    const oracle::Bounds bounds =
        oracle::power_bounds({0, h}, {1, 1}, format.unit_roundoff, format.smallest_normal);
    EXPECT_LE(power, bounds.hi);
  }
  EXPECT_GT(beyond, 0);
}

RC_GTEST_PROP(Envelope, EveryTargetGivesTheScalarCountsAndWitness, ()) {
  const io::Arrays trace = honest_trace(draw_seed());
  RC_PRE(trace.by_name.begin()->second.shape()[0] < 20U);
  const Rule rule = parse_rule(trace.metadata.at("rule"));
  const oracle::Trace bound = oracle::bind_trace(trace, rule);
  const auto judged_on = [&](const std::string& target) {
    // Narrow budgets put the data near the edges, where a difference in the last bit would show.
    const oracle::Judge narrow(bound, rule, {.target = target, .budget_share = 0.1});
    const oracle::Tally tally = narrow.tally(all_chunks(bound));
    oracle::Report report;
    if (tally.first_outside) report.first_outside = narrow.explain(*tally.first_outside);
    return std::pair(tally.by_tensor, to_json(report));
  };
  const auto expected = judged_on("scalar");
  for (const std::string& target : oracle::envelope_targets())
    RC_ASSERT(static_cast<bool>(judged_on(target) == expected));
}

}  // namespace
}  // namespace truestep::testing
