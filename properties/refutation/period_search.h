#pragma once

// Looks for the simplest repeating gradients that defeat a rule.

#include "truestep/properties/refutation/invariant.h"
#include "truestep/rules/progress.h"

namespace truestep::properties {

struct Defeat {
  Period period;
  Invariant invariant;
  double floor = 0;  ///< x is never below this
};

struct PeriodSearch {
  std::optional<Defeat> found;
  /// The smallest on which the rule drifted the wrong way in doubles, but no invariant was found.
  std::optional<Period> lead;
  std::int64_t tried = 0;
  std::int64_t unsettled = 0;  ///< of those: the state never came to repeat
  bool is_complete = false;    ///< it went through all of its periods

  [[nodiscard]] bool never_settles() const { return unsettled == tried; }
};

PeriodSearch search_periods(const Circuit& circuit, const Progress& progress = {});

/// What that tries, in words.
std::string periods_searched(const Circuit& circuit);

/// Whether the late steps go the wrong way, in doubles, on the period C, -1, ..., -1 of C steps.
bool spike_drifts_up(const Circuit& circuit, std::int64_t c);

inline constexpr std::int64_t kLargestPeriod = 1 << 16;
/// A C for which they do, while they do not for C - 1.
std::optional<std::int64_t> least_spike(const Circuit& circuit);

}  // namespace truestep::properties
