#pragma once

// What the demonstrations have in common.

#include <fmt/format.h>

#include <random>

#include "truestep/oracle/trace/wording.h"
#include "truestep/properties/experiments/experiments.h"
#include "truestep/properties/needs.h"
#include "truestep/properties/run.h"
#include "truestep/rules/rule_string.h"

namespace truestep::properties {

using oracle::grouped;

/// The same with every standard library.
inline bool happens(double probability, std::mt19937_64& random) {
  return static_cast<double>(random() >> 11) * 0x1p-53 < probability;
}

/// Picks a few hundred steps of a run to plot, the last among them, and reports progress on those.
class Samples {
 public:
  enum class Spacing : std::uint8_t { even, logarithmic };

  /// Only multiples of `period` are picked.
  Samples(const ReproduceOptions& options, std::string task, std::int64_t steps, Spacing spacing,
          std::int64_t period = 1, std::int64_t count = 400)
      : progress_(options.progress),
        task_(std::move(task)),
        steps_(steps),
        spacing_(spacing),
        period_(period),
        count_(count) {}

  bool has(std::int64_t t) {
    if (t < steps_ && (t < next_ || t % period_ != 0)) return false;
    next_ = t + (spacing_ == Spacing::even ? steps_ : 10 * t) / count_;
    if (progress_) progress_(task_, static_cast<double>(t) / static_cast<double>(steps_));
    return true;
  }

 private:
  const Progress& progress_;
  std::string task_;
  std::int64_t steps_;
  Spacing spacing_;
  std::int64_t period_, count_;
  std::int64_t next_ = 0;
};

inline void add_point(io::Series& series, std::int64_t t, long double y) {
  series.points.push_back({static_cast<double>(t), y});
}

/// A bound with a point wherever `like` has one.
template <class Function>
io::Series bound_along(const io::Series& like, std::string name, const Function& at) {
  io::Series series{std::move(name), {}, io::Stroke::bound};
  for (const io::Point& point : like.points) series.points.push_back({point.x, at(point.x)});
  return series;
}

/// What a run shows is asserted only at the length for which it is known.
inline void check_at_default_length(Reproduction& shown, const ReproduceOptions& options,
                                    std::string statement, bool passed) {
  if (!options.steps) shown.checks.push_back({std::move(statement), passed});
}

/// The same rule with AMSGrad's maximum, if that makes it another rule.
inline std::optional<Rule> with_the_maximum(Rule rule) {
  if (!rule.axes.averages_square() || rule.axes.maximum != Maximum::none) return std::nullopt;
  rule.axes.maximum = Maximum::raw;
  return rule;
}

}  // namespace truestep::properties
