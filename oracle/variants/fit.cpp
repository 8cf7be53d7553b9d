#include "truestep/oracle/variants/fit.h"

#include <fmt/format.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "truestep/rules/formula/formula.h"

namespace truestep::oracle {
namespace {

/// How the fit treats one setting of one rule.
class Coordinate {
 public:
  Coordinate(const Rule& rule, Setting setting)
      : kind_(rule.kind_of(setting)), value_(rule[setting]) {
    if (rule.formula)
      usual_ = rule.formula->settings[setting].default_value.value_or(Number()).value();
    is_decay_rate_ = is_decay_rate(kind_);
    spans_decades_ = kind_ == Kind::guard || setting == Setting::initial_accumulator ||
                     (kind_ == Kind::rate && setting > Setting::min_factored && usual_ > 0);
  }

  /// The value after a move in a coordinate in which the fit is nearly linear. A logarithm is
  /// trusted only so far.
  [[nodiscard]] double moved_by(double by) const {
    if (spans_decades_) {
      return std::exp(
          std::clamp(std::log(std::max(value_, 1e-40)) + std::clamp(by, -4.0, 4.0), -92.0, 21.0));
    }
    if (is_decay_rate_) {
      return 1 - std::exp(-std::clamp(
                     std::clamp(by, -1.0, 1.0) - std::log(std::max(1 - value_, 1e-7)), 0.0, 17.0));
    }
    return std::clamp(value_ + by, is_signed(kind_) ? -1e9 : 0, kind_ == Kind::fraction ? 1 : 1e9);
  }

  /// Small against the scale on which the fit bends, and away from the end of the range.
  [[nodiscard]] double difference_step() const {
    constexpr double share = 1e-5;
    if (spans_decades_ || is_decay_rate_) return share;
    return value_ > 1 - share && value_ <= 1 ? -share : share * std::max(std::abs(value_), 1e-3);
  }

  /// Where a search starts from. A sign has no slope, so its rates need a fine grid.
  [[nodiscard]] std::vector<double> starting_values(bool is_under_a_sign) const {
    std::vector<double> values;
    if (spans_decades_ && kind_ == Kind::rate && usual_ > 0) {
      for (const double factor : {0.01, 0.1, 0.3, 3.0, 10.0, 100.0})
        values.push_back(usual_ * factor);
    } else if (spans_decades_) {
      for (int power = -16; power <= 0; power += 2) values.push_back(std::pow(10, power));
    } else if (is_decay_rate_ && is_under_a_sign) {
      for (int share = 1; share <= 100; ++share) {
        values.push_back(1 - share / 100.0);
        if (share < 10) values.insert(values.end(), {1 - share / 1e3, 1 - share / 1e4});
      }
    } else if (is_decay_rate_) {
      values = {0.5, 0.9, 0.99, 0.999};
    } else if (is_whole(kind_)) {
      values = {5, 20, 100, 1000};
    }
    return values;
  }

 private:
  Kind kind_;
  double value_, usual_ = 0;
  bool is_decay_rate_, spans_decades_;
};

bool steps_by_a_sign(const Rule& rule) {
  if (!rule.formula) return rule.axes.numerator == Numerator::sign;
  const formula::Graph& graph = rule.formula->graph;
  return std::ranges::any_of(graph.cone({&graph.new_x, 1}), [&](formula::Id id) {
    return graph[id].op == formula::Operator::sign &&
           !graph.reads(graph.new_x, formula::Operator::sqrt);
  });
}

/// A step's predicted moves and those that were seen, in units of what rounding can explain.
struct Moves {
  std::vector<double> predicted, seen;

  [[nodiscard]] double best_factor() const {
    const double squares =
        std::inner_product(predicted.begin(), predicted.end(), predicted.begin(), 0.0);
    const double along = std::inner_product(predicted.begin(), predicted.end(), seen.begin(), 0.0);
    return squares > 0 ? std::max(along / squares, 0.0) : 0;
  }
};

double mean_square(const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
         static_cast<double>(values.size());
}

}  // namespace

SettingsFit::SettingsFit(Trace sample, bool scales_each_step)
    : trace_(std::move(sample)), chunks_(all_chunks(trace_)), scales_each_step_(scales_each_step) {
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
  std::vector<Moves> steps;
  const auto nearest = [](double lo, double hi, double before, double seen) {
    return lo <= hi ? std::clamp(seen, lo, hi) : before;
  };
  const auto observer = [&](const Chunk& chunk, std::size_t row, const Block& block) {
    const FormatInfo format = info(trace_.tensors[chunk.tensor].param.format());
    // Rounding a beta first shifts a whole step by hundreds of u.
    const double shift = std::min(512 * format.unit_roundoff, 0x1p-6);
    steps.resize(std::max(steps.size(), row + 1));
    for (std::size_t i = 0; i < block.size; ++i) {
      const double x = block.x[i], seen = block.new_x[i];
      const double unit = format.unit_roundoff * std::abs(seen) +
                          shift * longest_move_[chunk.tensor][chunk.begin + i];
      const double move =
          (nearest(block.allowed_x.lo[i], block.allowed_x.hi[i], x, seen) - x) / unit;
      const bool counts = std::isfinite(move + (seen - x) / unit);
      steps[row].predicted.push_back(counts ? move : 0);
      steps[row].seen.push_back(counts ? (seen - x) / unit : 0);
    }
    for (const Slot slot : kSlots) {
      for (std::size_t i = 0; block.after[slot] != nullptr && i < block.size; ++i) {
        const double before = block.before[slot][i], seen = block.after[slot][i];
        const double residual =
            (nearest(block.state[slot].lo[i], block.state[slot].hi[i], before, seen) - seen) /
            (shift * (std::abs(before) + std::abs(seen)));
        all.push_back(std::isfinite(residual) ? residual : 0);
      }
    }
  };
  Judge(trace, rule, {.threads = 1, .unrounded = true}).observe(chunks_, observer, rows_);
  for (const Moves& step : steps) {
    const double factor = scales_each_step_ ? step.best_factor() : 1;
    for (std::size_t i = 0; i < step.seen.size(); ++i)
      all.push_back(factor * step.predicted[i] - step.seen[i]);
  }
  return all;
}

double SettingsFit::scan(Rule& rule, const std::vector<Setting>& free) const {
  double best = mean_square(residuals(rule, free));
  const bool is_under_a_sign = steps_by_a_sign(rule);
  for (const Setting setting : free) {
    Rule trial = rule;
    for (const double value : Coordinate(rule, setting).starting_values(is_under_a_sign)) {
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

double SettingsFit::sketch(Rule& rule, const std::vector<Setting>& free) const {
  SettingsFit first_steps = *this;
  first_steps.rows_ = kSketchedSteps;
  const double cost =
      first_steps.descend(rule,
                          free.empty() || free.front() != Setting::lr ? std::vector<Setting>()
                                                                      : std::vector{Setting::lr},
                          2);
  if (cost <= 1 || free == std::vector{Setting::lr}) return cost;
  first_steps.scan(rule, free);
  return first_steps.descend(rule, free, 4);
}

double SettingsFit::cost(const Rule& rule) const { return mean_square(residuals(rule, {})); }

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
      result.settings[free[k]] = Number::binary(Coordinate(rule, free[k]).moved_by(by[k]));
    }
    return result;
  };
  double cost = mean_square(residuals(rule, free));
  double damping = 1e-6;
  for (int round = 0, idle = 0; round < rounds && idle < 2 && count > 0; ++round) {
    const Residuals now = residuals(rule, free);
    std::vector<Residuals> slopes;
    for (Eigen::Index k = 0; k < count; ++k) {
      const double step = Coordinate(rule, free[k]).difference_step();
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
      if (rule[free[k]] == 0 && pull[k] < 0 && !is_signed(rule.kind_of(free[k])))
        slopes[k].assign(now.size(), pull[k] = 0);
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

bool is_decay_rate(Kind kind) { return kind == Kind::weight || kind == Kind::momentum; }

Number shortened(Kind kind, double value, int digits) {
  if (is_whole(kind)) value = std::round(value);
  const bool from_one = is_decay_rate(kind) && value > 0.9;
  const double near = std::stod(fmt::format("{:.{}g}", from_one ? 1 - value : value, digits));
  return Number::decimal(fmt::format("{:.14g}", from_one ? 1 - near : near));
}

}  // namespace truestep::oracle
