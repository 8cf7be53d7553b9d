#include "truestep/oracle/envelope/bias.h"

#include <algorithm>
#include <cmath>

namespace truestep::oracle {
namespace {

std::int64_t in_fixed_point(double log_odds) {
  return static_cast<std::int64_t>(std::floor(log_odds * Bias::kUnit));
}

/// Whether the best of so many tries is beyond chance.
bool is_significant(std::int64_t log_odds, std::int64_t tries) {
  return tries > 0 &&
         log_odds > in_fixed_point(std::log(static_cast<double>(tries) / Bias::kFalseAlarm));
}

/// By the Azuma-Hoeffding inequality, for a sum over independent stores that is so far too large.
std::int64_t log_odds_of(std::int64_t surplus, std::int64_t stores) {
  const double size = static_cast<double>(surplus) / Bias::kUnit;
  return size > 0 ? in_fixed_point(2 * size * size / static_cast<double>(stores)) : 0;
}

std::int64_t log_odds_of_excess(const Bias& bias) {
  return log_odds_of(std::abs(bias.excess) - bias.allowance, bias.stores);
}

}  // namespace

void Bias::add(const Bias& other) {
  stores += other.stores;
  excess += other.excess;
  allowance += other.allowance;
  asked += other.asked;
  for (std::size_t way = 0; way < kWays; ++way) ways[way].add(other.ways[way]);
  chunks += other.chunks;
  chunk_steps += other.chunk_steps;
  lasting = std::max(lasting, other.lasting);
  overshoot = std::max(overshoot, other.overshoot);
  undershoot = std::max(undershoot, other.undershoot);
}

bool Bias::drifts() const { return is_significant(log_odds_of_excess(*this), 2); }

Noise Bias::noise() const {
  if (is_significant(lasting, kWays * chunks)) return Noise::biased;
  const bool overshoots = is_significant(overshoot, 2 * chunk_steps);
  const bool undershoots = is_significant(undershoot, 2 * chunk_steps);
  if (overshoots && undershoots) return Noise::shared;
  const auto favours = [&](WayName way) {
    return is_significant(log_odds_of(ways[way].seen - ways[way].expected, stores), 2);
  };
  return overshoots || undershoots || drifts() || favours(kNearer) || favours(kUnlikely)
             ? Noise::biased_or_shared
             : Noise::fair;
}

void BiasOverSteps::add(std::int64_t step, const Bias& of_the_step) {
  sum_.add(of_the_step);
  ++sum_.chunk_steps;
  if (of_the_step.stores == 0) return;
  std::int64_t& most = of_the_step.excess > 0 ? sum_.overshoot : sum_.undershoot;
  most = std::max(most, log_odds_of_excess(of_the_step));
  if (step <= latest_step_) return;  // a step that is taken again may draw the same noise again
  latest_step_ = step;
  // The mean of a sum needs no independence, so each ratio is at most 1 on average.
  for (std::size_t way = 0; way < Bias::kWays; ++way) {
    const auto [seen, expected] = of_the_step.ways[way];
    log_odds_[way] += in_fixed_point(std::log(static_cast<double>(seen + Bias::kUnit) /
                                              static_cast<double>(expected + Bias::kUnit)));
  }
}

Bias BiasOverSteps::total() const {
  Bias bias = sum_;
  bias.chunks = 1;
  bias.lasting = std::ranges::max(log_odds_);
  return bias;
}

}  // namespace truestep::oracle
