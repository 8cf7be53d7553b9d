#include "truestep/oracle/variants/equivalence.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "truestep/reference/exact_optimizer.h"

namespace truestep::oracle {
namespace {

using reference::Real;

// Two spellings of one function may each lose half of these digits to cancellation, and still agree
// in all of a double's.
constexpr unsigned kExactDigits = 60;
constexpr double kLostToCancellation = 1e-30;

struct ScaledRun {
  const char* what = "";
  int weights = 0, gradients = 0;  ///< their sizes, as powers of 2
  bool has_ties = false;           ///< zeros, and gradients that repeat or reverse
};
constexpr std::array<ScaledRun, 7> kScaledRuns{{{"moderate numbers", -3, -2},
                                                {"zeros and repeated gradients", 0, 0, true},
                                                {"small gradients", 0, -14},
                                                {"tiny gradients", -8, -32},
                                                {"tiny weights and gradients", -30, -64},
                                                {"huge gradients", -16, 16},
                                                {"huge weights", 16, -4}}};

std::vector<std::int64_t> steps_to_take(const std::vector<std::int64_t>& thresholds) {
  std::set<std::int64_t> steps{1, 2, 3, 4, 5, 6, 7, 8, 50, 2000, 1000000};
  for (const std::int64_t t : thresholds)
    steps.insert({std::max<std::int64_t>(t - 1, 1), t, t + 1});
  return {steps.begin(), steps.end()};
}

/// The first few counts at which one side of a comparison reaches the other. Counts a sixteenth
/// apart are tried, and then bisected.
void add_crossings(std::set<std::int64_t>& found,
                   const std::function<std::partial_ordering(std::int64_t)>& order_at) {
  constexpr std::int64_t last = std::int64_t{1} << 40;
  int left = 4;
  for (std::int64_t low = 1; low < last && left > 0;) {
    const std::partial_ordering before = order_at(low);
    std::int64_t high = low + 1 + low / 16;
    if (before != std::partial_ordering::equivalent && order_at(high) != before) {
      while (high - low > 1) {
        const std::int64_t middle = std::midpoint(low, high);
        (order_at(middle) == before ? low : high) = middle;
      }
      found.insert(high);
      --left;
    }
    low = high;
  }
}

class SeededTensors {
 public:
  SeededTensors(const ScaledRun& run, const Rule& rule)
      : shapes{{2, 3}, {2}}, run_(run), bits_(&run - kScaledRuns.data()) {
    if (rule.orthogonalises()) shapes.insert(shapes.end(), {{5, 4}, {4, 2, 3}});
  }

  /// An iteration may be only for larger matrices, and has shapes to get wrong.
  std::vector<std::vector<std::size_t>> shapes;

  std::vector<reference::Vector<Real>> draw(int exponent) {
    std::vector<reference::Vector<Real>> tensors;
    for (const std::vector<std::size_t>& shape : shapes) {
      std::mt19937_64& bits = tensors.size() < 2 ? bits_ : more_bits_;
      for (Real& value : tensors.emplace_back(formula::Grid(shape).size)) {
        const auto word = static_cast<std::int64_t>(bits() >> 40) - (1 << 23);
        value =
            run_.has_ties && word % 4 == 0
                ? 0
                : std::ldexp(static_cast<double>(word), exponent - 22 - static_cast<int>(word & 3));
      }
    }
    return tensors;
  }

  const std::vector<reference::Vector<Real>>& gradients(std::int64_t t) {
    if (!run_.has_ties || t % 4 < 2) return last_ = draw(run_.gradients);
    for (auto& tensor : last_) tensor *= t == 6 ? 0 : t % 4 == 2 ? 1 : -8;
    return last_;
  }

 private:
  const ScaledRun& run_;
  std::mt19937_64 bits_, more_bits_;  // NOLINT(*-msc32-c,*-msc51-cpp): seeded, to be repeated
  std::vector<reference::Vector<Real>> last_;
};

}  // namespace

std::vector<std::int64_t> thresholds_of(const Rule& rule, formula::Operator counted) {
  using formula::Operator;
  const auto own = formula::formula_of(rule);
  const formula::Graph& graph = own->graph;
  const auto is_the_count = [&](formula::Id id) { return graph[id].op == counted; };
  std::set<std::int64_t> found;
  std::vector<double> values;
  for (formula::Id id = 0; id < graph.size(); ++id) {
    const formula::Node& node = graph[id];
    if (!node.is_comparison() && node.op != Operator::min && node.op != Operator::max &&
        node.op != Operator::clamp && node.op != Operator::mod)
      continue;
    for (const formula::Id other : std::span(node.in).subspan(1)) {
      if (other == formula::kNone || !graph[node.in[0]].is_uniform() || !graph[other].is_uniform())
        continue;
      const std::vector<formula::Id> cone = graph.cone(std::array{node.in[0], other});
      if (std::ranges::none_of(cone, is_the_count)) continue;
      const auto is_periodic = [&](formula::Id part) { return graph[part].op == Operator::mod; };
      if (std::ranges::any_of(cone, is_periodic)) continue;
      add_crossings(found, [&](std::int64_t count) {
        const auto leaf = [&](const formula::Node& one) {
          if (one.op == Operator::setting) return rule[static_cast<Setting>(one.index)];
          return one.op == counted ? static_cast<double>(count) : 1;
        };
        graph.evaluate(cone, leaf, values);
        return values[node.in[0]] <=> values[other];
      });
    }
  }
  return {found.begin(), found.end()};
}

ExactMoves::ExactMoves(Rule rule, const std::vector<std::int64_t>& thresholds,
                       std::vector<std::vector<std::size_t>> shapes)
    : rule_(std::move(rule)), steps_(steps_to_take(thresholds)), shapes_(std::move(shapes)) {}

ExactMoves ExactMoves::without_jumps(std::int64_t last_step) const {
  ExactMoves moves(rule_, {}, shapes_);
  moves.steps_.resize(last_step);
  std::iota(moves.steps_.begin(), moves.steps_.end(), 1);
  return moves;
}

ExactMoves::Run ExactMoves::take(std::size_t number, std::size_t most_steps) const {
  const reference::WorkingPrecision precision(kExactDigits);
  const ScaledRun& scaled = kScaledRuns.at(number);
  SeededTensors data(scaled, rule_);
  if (!shapes_.empty()) data.shapes = shapes_;
  std::vector<reference::Vector<Real>> x = data.draw(scaled.weights);
  Run steps;
  try {
    reference::ExactOptimizer<Real> optimizer(rule_, data.shapes);
    for (const std::int64_t t : std::span(steps_).first(most_steps)) {
      const std::vector<reference::Vector<Real>> before = x;
      optimizer.step(t, rule_.settings, x, data.gradients(t));
      Step& step = steps.emplace_back(Step{t});
      for (std::size_t j = 0; j < x.size(); ++j) {
        for (reference::Index i = 0; i < x[j].size(); ++i) {
          step.moves.push_back(Real(x[j][i] - before[j][i]).convert_to<double>());
          step.noise.push_back(
              kLostToCancellation *
              std::max(std::abs(before[j][i].convert_to<double>()), std::ldexp(1, scaled.weights)));
        }
      }
    }
  } catch (const InputError&) {
    return steps;
  }
  return steps;
}

const ExactMoves::Run& ExactMoves::run(std::size_t number) const {
  if (!runs_.contains(number)) runs_[number] = take(number, steps_.size());
  return runs_[number];
}

bool ExactMoves::is_defined_wherever(const ExactMoves& other) const {
  for (std::size_t r = 0; r < kScaledRuns.size(); ++r) {
    if (run(r).size() < other.run(r).size()) return false;
  }
  return true;
}

/// Returns whether both are defined somewhere.
bool ExactMoves::compare(const Run& ours, const Run& theirs, std::size_t number, Gap& gap) {
  bool has_compared = false;
  for (std::size_t k = 0; k < std::min(ours.size(), theirs.size()); ++k) {
    double apart = 0, size = 0;
    for (std::size_t i = 0; i < std::min(ours[k].moves.size(), theirs[k].moves.size()); ++i) {
      const double a = ours[k].moves[i], b = theirs[k].moves[i];
      has_compared |= std::isfinite(a + b);
      size = std::fmax(size, std::abs(a));
      if (!(std::abs(a - b) > 0x1p-51 * std::abs(a) + ours[k].noise[i])) continue;
      apart = std::fmax(apart, std::abs(a - b));
      if (!gap.witness.empty()) continue;
      gap.witness =
          fmt::format("on a seeded run with {}, step {} moves an element by {} against {}",
                      kScaledRuns.at(number).what, ours[k].t, a, b);
      gap.step = ours[k].t;
    }
    if (number == 0 && apart > 0 && ours[k].t <= kLastBeforeAJump)
      gap.on_moderate_numbers = std::max(gap.on_moderate_numbers, apart / size);
  }
  return has_compared;
}

std::optional<ExactMoves::Gap> ExactMoves::gap_to(const ExactMoves& other) const {
  Gap gap;
  bool has_compared = false;
  for (std::size_t r = 0; r < kScaledRuns.size() && gap.witness.empty(); ++r)
    has_compared |= compare(run(r), other.run(r), r, gap);
  if (gap.witness.empty() && rule_.orthogonalises() != other.rule_.orthogonalises())
    gap = {1, "only one of them orthogonalises"};
  if (!has_compared) gap.witness = "there was no seeded step at which both are defined";
  return gap.witness.empty() ? std::nullopt : std::optional(gap);
}

bool ExactMoves::differs_from(const ExactMoves& other) const {
  const auto first_steps_of = [](const ExactMoves& one) -> const Run& {
    return one.first_steps_ ? *one.first_steps_ : one.first_steps_.emplace(one.take(0, 2));
  };
  Gap gap;
  compare(first_steps_of(*this), first_steps_of(other), 0, gap);
  return !gap.witness.empty() || gap_to(other);
}

std::optional<ExactMoves::Gap> exact_gap(const Rule& first, const Rule& second) {
  std::vector<std::int64_t> thresholds = step_thresholds(first);
  std::ranges::copy(step_thresholds(second), std::back_inserter(thresholds));
  return ExactMoves(first, thresholds).gap_to(ExactMoves(second, thresholds));
}

}  // namespace truestep::oracle
