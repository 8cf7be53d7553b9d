#pragma once

// Looks for independent gradients, C or -1, on which a rule's steady mean move is the wrong way.

#include "truestep/properties/certificates/certificates.h"
#include "truestep/rules/progress.h"

namespace truestep::properties {

struct SpikeSearch {
  std::optional<Spikes> found;
  double largest_tried = 0;
  /// Whether drift_floor vouches for it. Otherwise it was sampled: kDriftBatches independent runs
  /// all drifted up, which has a probability of at most 2^-kDriftBatches unless most such runs do.
  bool certified = false;
};
inline constexpr int kDriftBatches = 24;

/// Tries the powers of two, with a mean gradient of 1.
SpikeSearch find_spikes(const Rule& rule, std::uint64_t seed, const Progress& progress = {});

}  // namespace truestep::properties
