// A run of the refuted rule, in doubles, beside plain gradient descent.

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "truestep/properties/experiments/support.h"
#include "truestep/properties/refutation/double_run.h"
#include "truestep/properties/refutation/refute.h"

namespace truestep::properties {
namespace {

constexpr std::int64_t kMostStepsDrawn = 4'000'000;
constexpr const char* kTheRule = "the rule";
constexpr const char* kDescent = "gradient descent, with steps as long";

/// Keeps some hundreds of its points, evenly.
void thin_out(io::Series& series) {
  const std::size_t stride = series.points.size() / 500 + 1;
  std::size_t k = 0;
  std::erase_if(series.points, [&](const io::Point& /*point*/) { return k++ % stride != 0; });
}

io::Series level(std::string name, double y, std::int64_t steps) {
  return {std::move(name), {{0, y}, {static_cast<double>(steps), y}}, io::Stroke::bound};
}

/// In each block of gradients, descent travels as far in all as the rule does.
template <class Block>
io::Panel long_run(DoubleRun& rule, double radius, std::int64_t least,
                   const Block& for_each_gradient) {
  double descent = rule.x;
  io::Series ours{kTheRule, {{0, rule.x}}}, plain{kDescent, {{0, descent}}};
  for (std::int64_t end = kMostStepsDrawn; rule.t < end;) {
    double travel = 0, sum = 0, magnitudes = 0;
    for_each_gradient([&](double g) {
      const double before = rule.x;
      rule.step(g);
      const double move = rule.x - before;
      rule.x = std::clamp(before + move, -radius, radius);
      travel += std::abs(move);
      sum += g;
      magnitudes += std::abs(g);
    });
    descent = std::clamp(descent - travel * sum / magnitudes, -radius, radius);
    if (descent == -radius) end = std::min(end, std::max(least, rule.t + rule.t / 4));
    add_point(ours, rule.t, rule.x);
    add_point(plain, rule.t, descent);
  }
  thin_out(ours);
  thin_out(plain);
  return {{"step"}, {"x"}, {ours, plain}};
}

/// One late period, without clipping.
io::Panel one_period(const Circuit& circuit, const Defeat& defeat) {
  const double from = defeat.invariant.cuts.front();
  DoubleRun run(circuit, from);
  std::ranges::transform(defeat.invariant.box, run.state.begin(),
                         [](const Enclosure& range) { return (range.lo + range.hi) / 2; });
  run.t = defeat.invariant.periods * defeat.period.length();
  io::Series path{kTheRule, {{0, 0}}};
  defeat.period.for_each([&](double g) {
    run.step(g);
    add_point(path, std::ssize(path.points), run.x - from);
  });
  return {{fmt::format("step of one period, which gains {:.2g}", run.x - from)},
          {fmt::format("x - {}", from)},
          {path}};
}

io::Figure periodic_figure(const Refutation& it, const Defeat& defeat) {
  const double radius = defeat.invariant.radius;
  DoubleRun rule(it.circuit, radius);
  io::Panel run = long_run(rule, radius, 2 * defeat.invariant.periods * defeat.period.length(),
                           [&](const auto& visit) { defeat.period.for_each(visit); });
  run.y.label = "x at the end of a period";
  run.series.push_back(level("the certified floor", defeat.floor, rule.t));
  run.series.push_back(level("the optimum", -radius, rule.t));
  return {headline(it),
          fmt::format("{}. The gradients repeat {}.", to_short_string(it.rule),
                      to_string(defeat.period)),
          {run, one_period(it.circuit, defeat)}};
}

io::Figure random_figure(const Refutation& it, const Spikes& spikes) {
  std::mt19937_64 random(it.seed);
  DoubleRun rule(it.circuit, 0);
  const io::Panel run = long_run(rule, HUGE_VAL, 0, [&](const auto& visit) {
    for (int k = 0; k < 1 << 16; ++k) visit(happens(spikes.probability(), random) ? spikes.c : -1);
  });
  return {headline(it),
          fmt::format("{}. One run, where a gradient is {} with probability 2/{}, and else -1. A "
                      "smaller x is better.",
                      to_short_string(it.rule), spikes.c, spikes.c + 1),
          {run}};
}

}  // namespace

io::Figure to_figure(const Refutation& refutation) {
  if (const Defeat* const defeat = refutation.defeat()) return periodic_figure(refutation, *defeat);
  return random_figure(refutation, refutation.spikes.value().found.value());
}

}  // namespace truestep::properties
