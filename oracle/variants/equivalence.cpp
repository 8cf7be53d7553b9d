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

ExactMoves::ExactMoves(const Rule& rule, const std::vector<std::int64_t>& thresholds,
                       const std::vector<std::vector<std::size_t>>& shapes)
    : orthogonalises_(rule.orthogonalises()) {
  const reference::WorkingPrecision precision(kExactDigits);
  for (const ScaledRun& run : kScaledRuns) {
    std::vector<Step>& steps = runs_.emplace_back();
    SeededTensors data(run, rule);
    if (!shapes.empty()) data.shapes = shapes;
    std::vector<reference::Vector<Real>> x = data.draw(run.weights);
    try {
      reference::ExactOptimizer<Real> optimizer(rule, data.shapes);
      for (const std::int64_t t : steps_to_take(thresholds)) {
        const std::vector<reference::Vector<Real>> before = x;
        optimizer.step(t, rule.settings, x, data.gradients(t));
        Step& step = steps.emplace_back(Step{t});
        for (std::size_t j = 0; j < x.size(); ++j) {
          for (reference::Index i = 0; i < x[j].size(); ++i) {
            step.moves.push_back(Real(x[j][i] - before[j][i]).convert_to<double>());
            step.noise.push_back(
                kLostToCancellation *
                std::max(std::abs(before[j][i].convert_to<double>()), std::ldexp(1, run.weights)));
          }
        }
      }
    } catch (const InputError&) {
      continue;
    }
  }
}

bool ExactMoves::is_defined_wherever(const ExactMoves& other) const {
  return std::ranges::equal(runs_, other.runs_, [](const auto& ours, const auto& theirs) {
    return ours.size() >= theirs.size();
  });
}

std::optional<ExactMoves::Gap> ExactMoves::gap_to(const ExactMoves& other) const {
  Gap gap;
  bool has_compared = false;
  for (std::size_t r = 0; r < runs_.size(); ++r) {
    for (std::size_t k = 0; k < std::min(runs_[r].size(), other.runs_[r].size()); ++k) {
      const Step &ours = runs_[r][k], &theirs = other.runs_[r][k];
      double apart = 0, size = 0;
      for (std::size_t i = 0; i < std::min(ours.moves.size(), theirs.moves.size()); ++i) {
        const double a = ours.moves[i], b = theirs.moves[i];
        has_compared |= std::isfinite(a + b);
        size = std::fmax(size, std::abs(a));
        if (!(std::abs(a - b) > 0x1p-51 * std::abs(a) + ours.noise[i])) continue;
        apart = std::fmax(apart, std::abs(a - b));
        if (gap.witness.empty())
          gap.witness =
              fmt::format("on a seeded run with {}, step {} moves an element by {} against {}",
                          kScaledRuns[r].what, ours.t, a, b);
      }
      if (r == 0 && apart > 0 && ours.t <= 8)
        gap.on_moderate_numbers = std::max(gap.on_moderate_numbers, apart / size);
    }
  }
  if (gap.witness.empty() && orthogonalises_ != other.orthogonalises_)
    gap = {1, "only one of them orthogonalises"};
  if (!has_compared) gap.witness = "there was no seeded step at which both are defined";
  return gap.witness.empty() ? std::nullopt : std::optional(gap);
}

}  // namespace truestep::oracle
