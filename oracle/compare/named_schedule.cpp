#include "truestep/oracle/compare/named_schedule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "truestep/oracle/variants/fit.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {
namespace {

/// A warm-up from `start` to `peak`, and then a fall to `end` that is over after `total` steps.
struct Curve {
  double start = 0, peak = 0, end = 0;
  std::size_t warmup = 0, total = 0;
  bool is_linear = false;

  /// The share of the fall that is still to come after so many steps.
  [[nodiscard]] double left_after(std::size_t steps) const {
    const double progress =
        std::min(1.0, static_cast<double>(steps - warmup) / static_cast<double>(total - warmup));
    return is_linear ? 1 - progress : (1 + std::cos(std::numbers::pi * progress)) / 2;
  }

  [[nodiscard]] std::string words(int digits) const {
    const auto word = [&](const char* key, double value, Kind kind = Kind::rate) {
      return value == 0 ? "" : std::string(" ") + key + "=" + shortened(kind, value, digits).text();
    };
    return word("start_lr", warmup > 0 ? start : 0) +
           (warmup > 0 ? " warmup_steps=" + std::to_string(warmup) : "") +
           word("total_steps", static_cast<double>(total), Kind::count) + word("end_lr", end) +
           (is_linear ? " lr_curve=linear" : "");
  }
};

/// Least squares on a few steps of the fall, for each length of it in turn.
Curve with_the_best_fall(Curve curve, const Column& lr, bool may_end_above_zero) {
  constexpr std::size_t points = 24, longest = 200000;
  std::size_t rows = lr.values.size();  // up to where it comes to rest
  while (rows > curve.warmup + 2 &&
         std::abs(lr.values[rows - 2] - lr.values.back()) <= lr.radius[rows - 2] + lr.radius.back())
    --rows;
  const std::size_t stride = (rows - curve.warmup) / points + 1;
  Curve best = curve;
  double least = HUGE_VAL;
  for (curve.total = curve.warmup + 1; curve.total <= std::min(longest, 200 * rows);
       ++curve.total) {
    double fallen = 0, along = 0, squares = 0;  // of peak - lr = (peak - end) (1 - left)
    for (std::size_t row = curve.warmup; row < rows; row += stride) {
      const double share = 1 - curve.left_after(row), drop = curve.peak - lr.values[row];
      fallen += share * share;
      along += share * drop;
      squares += drop * drop;
    }
    const double depth =
        may_end_above_zero && fallen > 0 ? std::min(along / fallen, curve.peak) : curve.peak;
    const double cost = squares - 2 * depth * along + depth * depth * fallen;
    if (cost >= least) continue;
    least = cost;
    best = curve;
    best.end = curve.peak - depth;
  }
  return best;
}

std::vector<Curve> curves_for(const Column& lr) {
  const auto top =
      static_cast<std::size_t>(std::ranges::max_element(lr.values) - lr.values.begin());
  const auto is_at_the_top = [&](std::size_t row) {
    return lr.values[row] + lr.radius[row] >= lr.values[top] - lr.radius[top];
  };
  std::size_t first = 0;
  while (!is_at_the_top(first)) ++first;
  const Curve rise{.start = lr.values[0] > lr.radius[0] ? lr.values[0] : 0,
                   .peak = lr.values[first],
                   .warmup = first};
  if (is_at_the_top(lr.values.size() - 1)) return {rise};
  std::vector<Curve> curves;
  for (const bool may_end_above_zero : {false, true}) {
    for (const bool is_linear : {false, true}) {
      Curve curve = rise;
      curve.is_linear = is_linear;
      curves.push_back(with_the_best_fall(curve, lr, may_end_above_zero));
    }
  }
  return curves;
}

std::optional<Rule> if_confirmed(Rule rule, const Number& lr, const std::string& words,
                                 Confirmation& runs) try {
  rule.settings[Setting::lr] = lr;
  const Rule scheduled = parse_rule(to_string(rule) + words);
  return runs.confirms(scheduled) ? std::optional(scheduled) : std::nullopt;
} catch (const InputError&) {  // the rule cannot take those words
  return std::nullopt;
}

}  // namespace

std::optional<Rule> with_a_named_schedule(const Rule& rule, const Column& lr, Confirmation& runs) {
  const std::vector<Curve> curves = curves_for(lr);
  for (int digits = 1; digits <= 8; ++digits) {
    for (const Curve& curve : curves) {
      if (auto named = if_confirmed(rule, shortened(Kind::rate, curve.peak, digits),
                                    curve.words(digits), runs))
        return named;
    }
    for (const char* words : {" schedule=inverse-sqrt", " schedule=inverse"}) {
      if (auto named = if_confirmed(rule, shortened(Kind::rate, lr.values[0], digits), words, runs))
        return named;
    }
  }
  return std::nullopt;
}

}  // namespace truestep::oracle
