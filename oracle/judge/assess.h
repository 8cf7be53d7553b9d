#pragma once

// Whether data pass as a rule. This is said here alone, in facts and not in words.

#include "truestep/oracle/judge/case.h"
#include "truestep/oracle/judge/continuity.h"
#include "truestep/oracle/judge/grounds.h"

namespace truestep::oracle {

inline bool mostly_unjudged(const Counts& counts) { return 2 * counts.judged < counts.total; }

struct Assessment {
  Tally tally;
  std::optional<StateBreak> state_break;
  std::optional<OddStart> odd_start;
  /// Of one trace. Runs may repeat each other's noise, so it is not taken from a sum of tallies.
  Noise noise = Noise::fair;
  /// These two are sought only if nothing is outside, and the noise is fair.
  std::vector<Rival> rivals;
  std::vector<std::size_t> unresolved_tensors;

  [[nodiscard]] Grounds grounds() const;
  [[nodiscard]] bool passes() const { return grounds() == Grounds::passed; }
  /// Whether the steps themselves are wrong, whatever state they were given.
  [[nodiscard]] bool is_outside() const {
    return tally.all.outside > 0 || tally.all.bias.is_biased();
  }
  [[nodiscard]] bool fails() const { return is_outside() || state_break.has_value(); }
  /// A rival that any run rejects is rejected.
  void add_rival(const Rival& rival);
};

/// Every step, the state that is shown, its continuity and start, and the required rivals.
Assessment assess(const Case& data, const Rule& rule);

/// assess(...).passes(), but quick where the sample is outside.
bool passes(const Case& data, const Rule& rule);

}  // namespace truestep::oracle
