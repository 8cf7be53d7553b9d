#include "campaign.h"

#include <algorithm>

#include "honest_formula.h"
#include "honest_subject.h"
#include "random_formula.h"
#include "scenarios.h"
#include "truestep/oracle/judge/judge.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/spellings.h"
#include "truestep/rules/state.h"

namespace truestep::testing {
namespace {

Format choose_formats(Dice& dice, Profile& profile) {
  const Format format = dice.pick({Format::float32, Format::float32, Format::float32,
                                   Format::float64, Format::bfloat16, Format::float16});
  profile.compute = profile.compute_for(format);
  if (dice.one_in(12)) profile.compute = dice.pick({Format::float64, Format::float32, format});
  for (const Slot slot : kSlotsOfAxes) {
    if (dice.one_in(8))
      profile.state[slot] = dice.pick({Format::float32, Format::bfloat16, Format::float16});
  }
  if (dice.one_in(8)) profile.scalars = Format::float64;
  if (info(*profile.compute).bytes > 2 && dice.one_in(12))
    profile.approximate = dice.pick({1, 4, 50});
  if (dice.one_in(5))
    profile.rounding = dice.pick({Rounding::stochastic, Rounding::stochastic, Rounding::truncate});
  if (dice.one_in(8)) {
    profile.kahan = true;
  } else if (dice.one_in(7) && format != Format::float64) {
    profile.master =
        format == Format::float32 ? Format::float64 : dice.pick({Format::float32, Format::float64});
  }
  return format;
}

// A program that computes in the parameter's format has rounded to nearest before it stores.
bool is_false_alarm(const oracle::Counts& counts, const oracle::TensorModel& model) {
  if (counts.outside > 0) return true;
  if (model.arithmetic().compute == model.arithmetic().param) return false;
  const bool shares_noise = model.rule().axes.accumulator == Accumulator::norm;
  return shares_noise ? counts.bias.is_biased() : counts.bias.noise() != oracle::Noise::fair;
}

}  // namespace

io::Arrays honest_formula_trace(std::uint64_t seed) {
  Dice dice(seed);
  Rule rule = accepted(accepted_formula(dice)).value();
  const Format format = choose_formats(dice, rule.profile);
  rule.profile.rounding.reset();
  rule.profile.kahan = false;
  for (const Slot slot : kSlots) {
    if (!keeps(rule, slot)) rule.profile.state[slot].reset();
  }
  std::vector<io::Shape> shapes{dice.pick<io::Shape>({{101}, {1, 6}, {9, 14}, {23, 4}, {3, 4, 5}})};
  if (dice.one_in(4)) shapes.push_back({3});
  std::vector<std::size_t> sizes(shapes.size());
  std::ranges::transform(shapes, sizes.begin(), io::count_elements);
  const auto make_run = dice.one_in(rule.is_element_wise() ? 3 : 10) ? hostile_run : ordinary_run;
  oracle::Recording run =
      with_shapes(make_run(rule, format, sizes, dice.pick({2, 5, 12, 30}), dice.bits()), shapes);
  run.show_state = dice.coin();
  return record(*make_honest_formula(seed), run);
}

io::Arrays honest_codec_trace(std::uint64_t seed) {
  Dice dice(seed);
  Rule rule = dice.one_in(4) ? accepted(accepted_formula(dice)).value()
              : dice.coin()
                  ? random_rule(dice)
                  : parse_rule(std::string(dice.pick(quantised_dialects()).name) + " lr=0.01");
  if (counting_array(rule)) rule = random_rule(dice);
  rule.profile = {.compute = Format::float32};
  for (const Slot slot : kSlots) {
    if (keeps(rule, slot)) rule.profile.state[slot] = Format::float32;
  }
  Codec& codec = rule.profile.codec.emplace(static_cast<CodecKind>(dice.below(4)));
  if (dice.one_in(3))
    codec.encoder = static_cast<Encoder>(dice.below(codec.kind == CodecKind::torchao_fp8 ? 1 : 3));
  codec.block_size = dice.pick<std::size_t>({4, 64, codec.block_size});
  codec.min_size = 100;
  codec.signed_book = dice.one_in(8);
  std::vector<std::size_t> sizes{codec.kind == CodecKind::bitsandbytes ? 301U : 256U};
  if (dice.one_in(4)) sizes.push_back(3);
  const Format format = dice.pick({Format::float32, Format::float32, Format::bfloat16});
  const auto make_run = dice.one_in(3) ? hostile_run : ordinary_run;
  oracle::Recording run = make_run(rule, format, sizes, dice.pick({2, 5, 12, 30}), dice.bits());
  run.show_state = dice.coin();
  return record(*(rule.formula ? make_honest_formula(seed) : make_honest_subject(seed)), run);
}

io::Arrays honest_muon_trace(std::uint64_t seed) {
  Dice dice(seed);
  Rule rule = random_muon(dice);
  const Format format =
      dice.pick({Format::float32, Format::float32, Format::float64, Format::bfloat16});
  rule.profile.compute = dice.one_in(4) ? format : rule.profile.compute_for(format);
  rule.profile.iteration = dice.pick({Format::bfloat16, Format::bfloat16, *rule.profile.compute});
  if (rule.profile.iteration == Format::bfloat16)
    rule.profile.iteration_rounding = static_cast<IterationRounding>(dice.below(4));
  io::Shape shape{2 + dice.below(8), 2 + dice.below(8)};
  if (rule.dialect == "timm.muon" && dice.one_in(4)) shape = {5, 2, 1, 3};
  oracle::Recording run = patterned_run(rule, format, shape, dice.pick({2, 5, 12}), dice.bits());
  run.show_state = !dice.one_in(4);
  return record(*make_honest_formula(seed), run);
}

io::Arrays honest_trace(std::uint64_t seed) {
  Dice dice(seed);
  Rule rule = dice.one_in(5) ? random_adafactor(dice) : random_rule(dice);
  const Format format = choose_formats(dice, rule.profile);
  const std::int64_t steps = dice.one_in(40) ? 600 : dice.pick({2, 5, 12, 40});
  std::vector<io::Shape> shapes{{steps > 100 ? 37U : 301U}};
  if (rule.axes.factored) {
    shapes[0] = dice.pick<io::Shape>({{37}, {1, 6}, {2, 2}, {5, 7}, {23, 4}, {3, 4, 5}, {5, 2, 5}});
  }
  if (dice.one_in(4)) shapes.push_back({3});
  std::vector<std::size_t> sizes(shapes.size());
  std::ranges::transform(shapes, sizes.begin(), io::count_elements);
  // One element that cannot be judged takes all of Adafactor's tensor with it.
  const auto make_run = dice.one_in(rule.axes.factored ? 2 : 4) ? ordinary_run : hostile_run;
  oracle::Recording run = with_shapes(make_run(rule, format, sizes, steps, dice.bits()), shapes);
  run.show_state = dice.coin();
  return record(*make_honest_subject(seed), run);
}

CampaignResult run_campaign(std::uint64_t first_seed, std::uint64_t judged,
                            io::Arrays (*trace_for)(std::uint64_t)) {
  CampaignResult result;
  for (std::uint64_t seed = first_seed; result.all.judged < judged; ++seed) {
    const io::Arrays arrays = trace_for(seed);
    const Rule rule = oracle::recorded_rule(arrays).value();
    const oracle::Trace trace = oracle::bind_trace(arrays, rule);
    const oracle::Judge judge(trace, rule, {.threads = 1});
    const oracle::Counts full = judge.tally(all_chunks(trace)).all;
    const oracle::Judge quartered(trace, rule, {.threads = 1, .budget_share = 0.25});
    const bool alarm_when_quartered = quartered.tally(all_chunks(trace)).all.outside > 0;
    if (is_false_alarm(full, judge.models().front())) result.alarms.push_back(seed);
    const auto count_if = [&](bool applies, CampaignPart& part) {
      if (!applies) return;
      ++part.runs;
      part.judged += full.judged;
      part.unjudged += full.total - full.judged;
      part.alarms_when_quartered += alarm_when_quartered ? 1 : 0;
    };
    count_if(true, result.all);
    count_if(rule.axes.factored, result.parts["Adafactor"]);
    if (rule.formula) count_if(!rule.is_element_wise(), result.parts["formulas with reductions"]);
    if (rule.profile.codec) {
      count_if(true, result.parts[words_of(Codec(rule.profile.codec->kind)).substr(1)]);
    } else if (const auto rounding = rule.profile.iteration_rounding) {
      const std::string_view word =
          spellings::kIterationRounding[static_cast<std::size_t>(*rounding)];
      count_if(true, result.parts["iteration_rounding=" + std::string(word)]);
    }
    if (full.dense > 0) count_if(true, result.parts["dense matrices"]);
    count_if(rule.profile.master.has_value(), result.parts["master weights"]);
    count_if(rule.profile.kahan, result.parts["Kahan sums"]);
    count_if(rule.profile.rounding == Rounding::stochastic, result.parts["stochastic rounding"]);
    count_if(rule.axes.factored && !rule.profile.stores_plainly(),
             result.parts["Adafactor without a plain store"]);
  }
  return result;
}

}  // namespace truestep::testing
