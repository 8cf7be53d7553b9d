#pragma once

// The formulas that one slip makes of a formula. They are to a typed rule what siblings are to a
// named one. Some are the same function as it: see equivalence.h.

#include <functional>
#include <memory>
#include <set>

#include "truestep/rules/formula/formula.h"

namespace truestep::oracle {

struct Mutation {
  std::string id;  ///< the kind of slip: "stale-value"
  int line = 0;
  std::string text;                    ///< "line 7 reads m from before its update"
  std::vector<std::string> new_lines;  ///< what stands in that line's place
  std::string rewritten;               ///< the same, to stand in a sentence
  std::set<std::string> names;         ///< those that it touches
  /// A probe must rule it out. The others are too many, and are only tried as causes.
  bool is_a_rival = true;
  std::shared_ptr<const formula::Formula> formula;

  /// The rule with this formula. Its settings and state are the original's.
  [[nodiscard]] Rule applied_to(Rule rule) const;
};

inline constexpr std::size_t kMostMutations = 800;

/// In the order of the likelihood of their kinds. Remembered for the latest few formulas.
std::shared_ptr<const std::vector<Mutation>> mutations_of(const formula::Formula& original);

/// The same slip in the formula that a rule on the axes has with other options. Nothing if that
/// lacks the line.
std::optional<Mutation> counterpart_in(const formula::Formula& other, const Mutation& mutation,
                                       const formula::Formula& original);

/// The statement that starts in this line.
const formula::Statement& statement_at(const formula::Formula& original, int line);

/// A number in a line, and the formula with another in its place.
struct Literal {
  double value = 0;
  std::function<Mutation(const Number& other)> replaced;
};
/// They refer to the formula.
std::vector<Literal> literals_of(const formula::Formula& original);

}  // namespace truestep::oracle
