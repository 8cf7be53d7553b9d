#pragma once

// What is decided before a step is computed: which settings are 0, and which branches are taken.

#include <compare>
#include <cstdint>
#include <optional>

#include "truestep/rules/formula/graph.h"
#include "truestep/rules/rule.h"

namespace truestep::formula {

class Formula;

/// Sets of enumerators, one bit each.
using SlotSet = std::uint32_t;
using SettingSet = std::uint32_t;
inline constexpr SettingSet kEverySetting = ~SettingSet{0};

template <class Enum>
constexpr std::uint32_t bit(Enum member) {
  return std::uint32_t{1} << static_cast<unsigned>(member);
}
template <class Enum>
constexpr bool has(std::uint32_t set, Enum member) {
  return (set & bit(member)) != 0;
}

inline constexpr std::size_t kMostPlainConditions = 64;

struct Specialization {
  SettingSet zero = 0;
  SettingSet zero_throughout = 0;
  std::uint64_t decided = 0, holds = 0;  ///< a bit for each plain condition
  SlotSet kept = ~SlotSet{0};

  friend auto operator<=>(const Specialization&,
                          const Specialization&) = default;  // NOLINT(*-use-nullptr)
};

/// What sizes and formats are taken from. Without it, they are not known.
struct TensorFacts {
  Grid grid;
  Format format = Format::float64;
};

/// The value of a node `size`, `axis_size`, `rank` or `epsilon`, which has this index.
double measure(Operator op, Span span, int index, const TensorFacts& tensor);

/// What holds at every step of a run, in which the `varying` settings may take any value.
Specialization for_a_run(const Formula& formula, const Rule& rule, const Settings& settings,
                         SettingSet varying, const TensorFacts* tensor);

/// What holds at step t of that run.
Specialization for_a_step(const Formula& formula, const Rule& rule, const Specialization& run,
                          const Settings& settings, std::int64_t t, const TensorFacts& tensor);

struct SpecialGraph {
  Graph graph;
  std::vector<Id> reductions;  ///< the node of each of the formula's
};

/// The formula without the terms that are 0, the branches that are not taken and the state that is
/// not kept.
SpecialGraph specialize(const Formula& formula, const Specialization& how);

/// Whether the rule's lines give the state a new value, be it ever read or not.
bool writes(const Rule& rule, Slot slot);

}  // namespace truestep::formula
