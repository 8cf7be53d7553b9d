#pragma once

// Whether two rules are one function. That is tested, in MPFR at seeded points, and not proved.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "truestep/rules/formula/syntax.h"
#include "truestep/rules/rule.h"

namespace truestep::oracle {

/// The steps, or the sizes, at which a choice between scalars turns, at the rule's settings.
std::vector<std::int64_t> thresholds_of(const Rule& rule, formula::Operator counted);
inline std::vector<std::int64_t> step_thresholds(const Rule& rule) {
  return thresholds_of(rule, formula::Operator::step);
}

/// A rule's exact moves on runs of several scales, with zeros, ties and late steps among them. Each
/// run is made when it is first needed, so one object is for one thread.
class ExactMoves {
 public:
  /// Two are comparable if they were made with the same thresholds and shapes.
  ExactMoves(Rule rule, const std::vector<std::int64_t>& thresholds,
             std::vector<std::vector<std::size_t>> shapes = {});
  /// The same rule at every step up to this one. The others jump from step 8 to later ones, and
  /// rules that scale their state differently do not agree across a jump.
  [[nodiscard]] ExactMoves without_jumps(std::int64_t last_step) const;
  static constexpr std::int64_t kLastBeforeAJump = 8;

  struct Gap {
    /// The largest difference of a step's moves on moderate numbers, as a share of the largest
    /// move.
    double on_moderate_numbers = 0;
    std::string witness;    ///< the first move that differs
    std::int64_t step = 0;  ///< of that move
  };
  /// Nothing if they agree wherever both are defined, and that is somewhere.
  [[nodiscard]] std::optional<Gap> gap_to(const ExactMoves& other) const;
  /// Whether there is a gap. Most are found far sooner in this way.
  [[nodiscard]] bool differs_from(const ExactMoves& other) const;
  [[nodiscard]] bool is_defined_wherever(const ExactMoves& other) const;

 private:
  struct Step {
    std::int64_t t;
    std::vector<double> moves, noise;
  };
  using Run = std::vector<Step>;  ///< it ends where the rule is undefined

  [[nodiscard]] Run take(std::size_t number, std::size_t most_steps) const;
  [[nodiscard]] const Run& run(std::size_t number) const;
  static bool compare(const Run& ours, const Run& theirs, std::size_t number, Gap& gap);

  Rule rule_;
  std::vector<std::int64_t> steps_;
  std::vector<std::vector<std::size_t>> shapes_;
  mutable std::map<std::size_t, Run> runs_;
  mutable std::optional<Run> first_steps_;
};

/// Nothing if the two are one function.
std::optional<ExactMoves::Gap> exact_gap(const Rule& first, const Rule& second);

}  // namespace truestep::oracle
