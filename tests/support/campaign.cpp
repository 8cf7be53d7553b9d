#include "campaign.h"

#include "honest_subject.h"
#include "scenarios.h"
#include "truestep/oracle/judge/judge.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {
namespace {

Format choose_formats(Dice& dice, Profile& profile) {
  const Format format = dice.pick({Format::float32, Format::float32, Format::float32,
                                   Format::float64, Format::bfloat16, Format::float16});
  profile.compute = profile.compute_for(format);
  if (dice.one_in(12)) profile.compute = dice.pick({Format::float64, Format::float32, format});
  for (const Slot slot : kSlots) {
    if (dice.one_in(8))
      profile.state[slot] = dice.pick({Format::float32, Format::bfloat16, Format::float16});
  }
  if (dice.one_in(8)) profile.scalars = Format::float64;
  if (info(*profile.compute).bytes > 2 && dice.one_in(12))
    profile.approximate = dice.pick({1, 4, 50});
  // The programs of a norm share their noise, and a step within the envelope is all that counts
  // here.
  if (dice.one_in(8)) profile.rounding = dice.pick({Rounding::stochastic, Rounding::truncate});
  return format;
}

}  // namespace

io::Arrays honest_trace(std::uint64_t seed) {
  Dice dice(seed);
  Rule rule = random_rule(dice);
  const Format format = choose_formats(dice, rule.profile);
  const std::int64_t steps = dice.one_in(40) ? 600 : dice.pick({2, 5, 12, 40});
  std::vector<std::size_t> sizes{steps > 100 ? 37U : 301U};
  if (dice.one_in(4)) sizes.push_back(3);
  const auto make_run = dice.one_in(4) ? ordinary_run : hostile_run;
  oracle::Recording run = make_run(rule, format, sizes, steps, dice.bits());
  run.show_state = dice.coin();
  return record(*make_honest_subject(seed), run);
}

CampaignResult run_campaign(std::uint64_t first_seed, std::uint64_t judged) {
  CampaignResult result;
  for (; result.judged < judged; ++result.runs) {
    const io::Arrays arrays = honest_trace(first_seed + result.runs);
    const Rule rule = parse_rule(arrays.metadata.at("rule"));
    const oracle::Trace trace = oracle::bind_trace(arrays, rule);
    const auto counts = [&](double share) {
      return oracle::Judge(trace, rule, {.threads = 1, .budget_share = share})
          .tally(all_chunks(trace))
          .all;
    };
    const oracle::Counts full = counts(1);
    result.judged += full.judged;
    result.unjudged += full.total - full.judged;
    if (full.outside > 0) result.alarms.push_back(first_seed + result.runs);
    if (counts(0.25).outside > 0) ++result.alarms_when_quartered;
  }
  return result;
}

}  // namespace truestep::testing
