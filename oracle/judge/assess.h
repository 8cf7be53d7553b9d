#pragma once

// Whether data pass as a rule. This is said here alone, in facts and not in words.

#include "truestep/oracle/judge/case.h"
#include "truestep/oracle/judge/continuity.h"

namespace truestep::oracle {

/// What a verdict rests on. The first four are failures. `assess` gives those that one trace can
/// show.
enum class Grounds : std::uint8_t {
  outside,            ///< some element-step is outside the envelope
  biased,             ///< stochastic rounding is
  state_break,        ///< a step does not start from the state that the last one left
  misbehaved,         ///< a subject crashed, or changed what it must not
  undeclared,         ///< it fails only in an arithmetic that was assumed
  too_few_digits,     ///< it fails only if short decimals are exact
  not_modelled,       ///< the envelope does not cover the rule, or the subject
  not_run,            ///< a probe lacks cases that a pass needs
  mostly_unjudged,    ///< over half of the element-steps have no single right answer
  dependent_noise,    ///< stochastic rounding has shared noise, or a bias that is not confirmed
  rival_stands,       ///< the data allow a required rival
  unresolved_tensor,  ///< in some tensor the gradient was not seen to do its work
  odd_start,          ///< the state starts at another constant
  passed,
};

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
