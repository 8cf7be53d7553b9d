#pragma once

// How much more than the required rivals the data rule out.

#include "truestep/oracle/judge/assess.h"
#include "truestep/oracle/variants/equivalence.h"
#include "truestep/oracle/variants/siblings.h"

namespace truestep::oracle {

/// What it means that data do not rule out a typed rule's mutant.
class Standing {
 public:
  enum class Meaning : std::uint8_t {
    nothing,      ///< it is the same function at the rule's settings
    rare_case,    ///< it differs only slightly, or only on unusual numbers
    plain_rival,  ///< it differs on moderate numbers, as a named rule's siblings do
  };

  /// With `shapes`, a mutant that differs only on other shapes is a rare case.
  explicit Standing(Rule rule, std::vector<io::Shape> shapes = {})
      : rule_(std::move(rule)), shapes_(std::move(shapes)) {}
  Meaning of(const Sibling& sibling);
  /// Whether it means anything, which is found far sooner.
  bool is_another_function(const Sibling& sibling);

 private:
  /// The first call finds the thresholds too.
  const ExactMoves& own();
  /// That rule's formula, at this one's settings.
  [[nodiscard]] ExactMoves moves_of(const Rule& typed, std::vector<io::Shape> shapes) const;

  Rule rule_;
  std::vector<std::int64_t> thresholds_;
  std::vector<io::Shape> shapes_;
  std::optional<ExactMoves> own_;
};

/// Under `strict` they are required, and tried on every element; otherwise on the sample.
std::vector<Rival> sibling_rivals(const Case& data, const Rule& rule, bool strict);

std::optional<double> lr_resolution(const Case& data, const Judge& judge);

}  // namespace truestep::oracle
