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

/// C, -1, ..., -1: C steps in all.
Period spike_period(std::int64_t c);

inline constexpr std::int64_t kLargestPeriod = 1 << 16;
/// A C for which that period drifts the wrong way, in doubles, while that of C - 1 does not.
std::optional<std::int64_t> least_spike(const Circuit& circuit);

}  // namespace truestep::properties
