#include "truestep/oracle/variants/rivals.h"

#include <algorithm>

#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/number.h"

namespace truestep::oracle {

using Evidence = Judge::Evidence;

void Case::focus_on(const Position& position) {
  const auto has_it = [&](const Chunk& chunk) {
    return chunk.tensor == position.tensor && position.element - chunk.begin < chunk.size;
  };
  std::erase_if(sample, has_it);
  sample.insert(sample.begin(), *std::ranges::find_if(all, has_it));
}

std::vector<Rival> required_rivals(const Case& data, const Judge& judge, const Counts& counts) {
  return {{"doing nothing", "", true, counts.moved > 0},
          {"lr times 7/8", "", true, data.rejects(judge.with_lr_times(7.0 / 8), Evidence::param)},
          {"lr times 9/8", "", true, data.rejects(judge.with_lr_times(9.0 / 8), Evidence::param)}};
}

std::vector<Rival> sibling_rivals(const Case& data, const Rule& rule, bool strict) {
  std::vector<Rival> rivals;
  for (const Sibling& sibling : siblings_of(rule, data.trace)) {
    const Judge judge(data.trace, sibling.rule, data.options);
    rivals.push_back({sibling.change, sibling.meaning, strict,
                      strict ? data.rejects(judge, Evidence::param_or_state)
                             : judge.rejects(data.sample, Evidence::param_or_state)});
  }
  return rivals;
}

std::optional<double> lr_resolution(const Case& data, const Judge& judge) {
  std::optional<double> resolution;
  for (int digits = 1; digits <= std::numeric_limits<double>::digits10; ++digits) {
    const double error = Number::decimal("1e-" + std::to_string(digits)).value();
    if (!judge.with_lr_times(1 + error).rejects(data.sample, Evidence::param) ||
        !judge.with_lr_times(1 - error).rejects(data.sample, Evidence::param)) {
      break;
    }
    resolution = error;
  }
  return resolution;
}

bool passes(const Case& data, const Rule& rule) {
  const Judge judge(data.trace, rule, data.options);
  if (judge.rejects(data.sample, Evidence::param_or_state)) return false;
  const Counts sampled = judge.tally(data.sample).all;
  if (mostly_unjudged(sampled)) return false;
  const Counts counts = data.sample.size() == data.all.size() ? sampled : judge.tally(data.all).all;
  return counts.outside == 0 && !counts.bias.is_biased() && !mostly_unjudged(counts) &&
         std::ranges::all_of(required_rivals(data, judge, counts), &Rival::rejected);
}

}  // namespace truestep::oracle
