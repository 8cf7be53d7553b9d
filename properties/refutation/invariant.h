#pragma once

// Shows, in interval arithmetic, that a rule stays on the wrong side of an interval for ever.

#include <optional>

#include "truestep/properties/certificates/certificates.h"
#include "truestep/properties/refutation/circuit.h"
#include "truestep/properties/refutation/period.h"

namespace truestep::properties {

/// x starts at `radius`, and is clipped to [-radius, radius] after each step. After `periods`
/// periods the state is in the box, and x is at least the first cut. From there, and from each cell
/// between two cuts, one more period leads back to there.
struct Invariant {
  double radius = 1;
  std::int64_t periods = 0;
  std::vector<Enclosure> box;  ///< for the circuit's state
  std::vector<double> cuts;    ///< rising, and ending at the radius
};

/// A positive number that x is never below, if the invariant holds.
std::optional<double> floor_under(const Circuit& circuit, const Period& period,
                                  const Invariant& invariant);

/// Looks for one that holds within about so many steps.
std::optional<Invariant> find_invariant(const Circuit& circuit, const Period& period,
                                        std::int64_t most_steps);

}  // namespace truestep::properties
