#pragma once

// Looks for a constant C at which a rule drifts away from the optimum. The gradients are C or -1,
// with a positive mean, so a positive mean move is the wrong way.

#include <optional>
#include <string>

#include "truestep/properties/certificates/certificates.h"

namespace truestep::properties {

/// The rule's own betas, eps and gamma, without what belongs to the problem: its step size and
/// schedules, its set, weight decay and `maximize`.
Rule bare(Rule rule);
inline const char* const kBareRule =
    "The step size and the set are the problem's; the rule's schedules, weight decay and maximize "
    "are left out.";

/// C, -1, ..., -1: C steps in all.
std::vector<Row> period_of(std::int64_t c);

/// The total move in that period, per unit of eta, once the state has settled. In doubles.
double steady_drift(const Rule& rule, std::int64_t c);

inline constexpr std::int64_t kLargestPeriod = 1 << 16;
/// A C whose steady drift is positive while that of C - 1 is not.
std::optional<std::int64_t> find_period(const Rule& rule);

struct SpikeSearch {
  std::optional<Spikes> found;
  double largest_tried = 0;
  /// Whether drift_floor vouches for it. Otherwise it was sampled: kDriftBatches independent runs
  /// all drifted up, which has a probability of at most 2^-kDriftBatches unless most such runs do.
  bool certified = false;
};
inline constexpr int kDriftBatches = 24;
/// Tries the powers of two, with a mean gradient of 1.
SpikeSearch find_spikes(const Rule& rule, std::uint64_t seed);

/// The dialect, with the options and axes that make the rule another one.
std::string short_name(const Rule& rule);
std::string search_title(const Rule& rule, bool found, bool certified);
/// Whether the failure is the one that the explanations describe.
bool forgets_a_spike(const Rule& rule);

}  // namespace truestep::properties
