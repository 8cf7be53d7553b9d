#include "truestep/oracle/variants/fit.h"

#include <fmt/format.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace truestep::oracle {
namespace {

bool is_decay_rate(Setting setting) {
  return setting == Setting::beta1 || setting == Setting::beta2 || setting == Setting::momentum;
}

bool spans_decades(Setting setting) {
  return setting == Setting::eps || setting == Setting::eps_root ||
         setting == Setting::initial_accumulator;
}

/// The setting in a coordinate in which the fit is nearly linear.
double coordinate_of(Setting setting, double value) {
  if (is_decay_rate(setting)) return -std::log(std::max(1 - value, 1e-7));
  return spans_decades(setting) ? std::log(std::max(value, 1e-40)) : value;
}

/// The value after a move in that coordinate. A logarithm is trusted only so far.
double moved_by(Setting setting, double value, double by) {
  const double from = coordinate_of(setting, value);
  if (spans_decades(setting))
    return std::exp(std::clamp(from + std::clamp(by, -4.0, 4.0), -92.0, 14.0));
  if (is_decay_rate(setting))
    return 1 - std::exp(-std::clamp(from + std::clamp(by, -1.0, 1.0), 0.0, 17.0));
  const bool is_share =
      setting == Setting::gamma || setting == Setting::dampening || setting == Setting::post_decay;
  return std::clamp(from + by, 0.0, is_share ? 1 : 1e9);
}

/// Small against the scale on which the fit bends, and away from the end of the range.
double difference_step(Setting setting, double value) {
  constexpr double share = 1e-5;
  if (spans_decades(setting) || is_decay_rate(setting)) return share;
  return value > 1 - share && value <= 1 ? -share : share * std::max(value, 1e-3);
}

/// Where a search starts from. A sign has no slope, so its rates need a fine grid.
std::vector<double> starting_values(Setting setting, const Axes& axes) {
  std::vector<double> values;
  if (spans_decades(setting)) {
    for (int power = -16; power <= 0; power += 2) values.push_back(std::pow(10, power));
  } else if (is_decay_rate(setting) && axes.numerator == Numerator::sign) {
    for (int share = 1; share <= 100; ++share) {
      values.push_back(1 - share / 100.0);
      if (share < 10) values.insert(values.end(), {1 - share / 1e3, 1 - share / 1e4});
    }
  } else if (is_decay_rate(setting)) {
    values = {0.5, 0.9, 0.99, 0.999};
  }
  return values;
}

double mean_square(const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
         static_cast<double>(values.size());
}

}  // namespace

SettingsFit::SettingsFit(Trace sample) : trace_(std::move(sample)), chunks_(all_chunks(trace_)) {
  for (const TraceTensor& tensor : trace_.tensors) {
    std::vector<double>& longest = longest_move_.emplace_back(tensor.size);
    const std::vector<double> before = tensor.param.before.values();
    const std::vector<double> after = tensor.param.after.values();
    for (std::size_t k = 0; k < before.size(); ++k) {
      longest[k % tensor.size] =
          std::fmax(longest[k % tensor.size], std::abs(after[k] - before[k]));
    }
  }
}

SettingsFit::Residuals SettingsFit::residuals(const Rule& rule,
                                              const std::vector<Setting>& free) const {
  Trace trace = trace_;
  for (const Setting setting : free) {
    if (!trace.tensors.front().columns[setting]) continue;
    map_setting(rule, trace, setting,
                [&](double value, auto&&...) { return value * rule[setting]; });
  }
  Residuals all;
  const auto add = [&](double lo, double hi, double before, double seen, double unit) {
    const double residual = ((lo <= hi ? std::clamp(seen, lo, hi) : before) - seen) / unit;
    all.push_back(std::isfinite(residual) ? residual : 0);
  };
  Judge(trace, rule, {.threads = 1, .unrounded = true})
      .observe(chunks_, [&](const Chunk& chunk, std::size_t /*row*/, const Block& block) {
        const FormatInfo format = info(trace_.tensors[chunk.tensor].param.format());
        // Rounding a beta first shifts a whole step by hundreds of u.
        const double shift = std::min(512 * format.unit_roundoff, 0x1p-6);
        for (std::size_t i = 0; i < block.size; ++i) {
          add(block.allowed_x.lo[i], block.allowed_x.hi[i], block.x[i], block.new_x[i],
              format.unit_roundoff * std::abs(block.new_x[i]) +
                  shift * longest_move_[chunk.tensor][chunk.begin + i]);
        }
        for (const Slot slot : kSlots) {
          for (std::size_t i = 0; block.after[slot] != nullptr && i < block.size; ++i) {
            const double before = block.before[slot][i];
            const double seen = block.after[slot][i];
            add(block.state[slot].lo[i], block.state[slot].hi[i], before, seen,
                shift * (std::abs(before) + std::abs(seen)));
          }
        }
      });
  return all;
}

double SettingsFit::scan(Rule& rule, const std::vector<Setting>& free) const {
  double best = mean_square(residuals(rule, free));
  for (const Setting setting : free) {
    Rule trial = rule;
    for (const double value : starting_values(setting, rule.axes)) {
      trial.settings[setting] = Number::binary(value);
      const double cost = mean_square(residuals(trial, free));
      if (!(cost < best)) continue;
      best = cost;
      rule = trial;
    }
  }
  return best;
}

// A scan needs an lr that is about right.
double SettingsFit::refine(Rule& rule, const std::vector<Setting>& free) const {
  if (free.size() > 1 && free.front() == Setting::lr) descend(rule, {Setting::lr}, 1);
  scan(rule, free);
  if (descend(rule, free, 2) > 1) scan(rule, free);
  return polish(rule, free);
}

double SettingsFit::polish(Rule& rule, const std::vector<Setting>& free) const {
  return descend(rule, free, 30);
}

// Levenberg-Marquardt.
double SettingsFit::descend(Rule& rule, const std::vector<Setting>& free, int rounds) const {
  const auto count = static_cast<Eigen::Index>(free.size());
  const auto moved = [&](const Eigen::VectorXd& by) {
    Rule result = rule;
    for (Eigen::Index k = 0; k < count; ++k) {
      if (by[k] == 0 || !std::isfinite(by[k])) continue;
      result.settings[free[k]] = Number::binary(moved_by(free[k], rule[free[k]], by[k]));
    }
    return result;
  };
  double cost = mean_square(residuals(rule, free));
  double damping = 1e-6;
  for (int round = 0, idle = 0; round < rounds && idle < 2 && count > 0; ++round) {
    const Residuals now = residuals(rule, free);
    std::vector<Residuals> slopes;
    for (Eigen::Index k = 0; k < count; ++k) {
      const double step = difference_step(free[k], rule[free[k]]);
      Residuals& slope =
          slopes.emplace_back(residuals(moved(step * Eigen::VectorXd::Unit(count, k)), free));
      slope.resize(now.size());
      for (std::size_t i = 0; i < now.size(); ++i) slope[i] = (slope[i] - now[i]) / step;
    }
    Eigen::MatrixXd normal(count, count);
    Eigen::VectorXd pull(count);
    for (Eigen::Index k = 0; k < count; ++k) {
      const auto dot = [&](const Residuals& other) {
        return std::inner_product(other.begin(), other.end(), slopes[k].begin(), 0.0);
      };
      // A setting that is at 0, and would go below it, stays out of this round.
      pull[k] = -dot(now);
      if (rule[free[k]] == 0 && pull[k] < 0) slopes[k].assign(now.size(), pull[k] = 0);
      for (Eigen::Index l = 0; l <= k; ++l) normal(k, l) = normal(l, k) = dot(slopes[l]);
    }
    const double before = cost;
    for (; cost == before && damping < 1e4; damping *= 10) {
      Eigen::MatrixXd damped = normal;
      damped.diagonal() *= 1 + damping;
      const Rule trial = moved(damped.ldlt().solve(pull));
      const double trial_cost = mean_square(residuals(trial, free));
      if (!(trial_cost < cost)) continue;
      rule = trial;
      cost = trial_cost;
    }
    damping = std::max(damping / 100, 1e-12);

    idle = cost < 0.95 * before ? 0 : idle + 1;
  }
  return cost;
}

bool SettingsFit::admits(const Rule& rule) const {
  return !Judge(trace_, rule, {.threads = 1}).rejects(chunks_, Judge::Evidence::param_or_state);
}

Number shortened(Setting setting, double value, int digits) {
  const bool from_one = is_decay_rate(setting) && value > 0.9;
  const double near = std::stod(fmt::format("{:.{}g}", from_one ? 1 - value : value, digits));
  return Number::decimal(fmt::format("{:.14g}", from_one ? 1 - near : near));
}

}  // namespace truestep::oracle
