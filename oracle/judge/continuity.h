#pragma once

// The envelope takes shown state as each step's input. These ask where that state came from.

#include "truestep/oracle/judge/judge.h"

namespace truestep::oracle {

/// State that is not what the step before left, although the parameter is.
struct StateBreak {
  Witness first;
  std::uint64_t elements = 0;  ///< at that step
  Position position;
};

std::optional<StateBreak> find_state_break(const Judge& judge);

/// State before step 1 that is not the rule's initial state.
struct OddStart {
  Slot slot = Slot::m;
  /// Set if a run of several steps begins with this value in all of its several elements. That is
  /// another initialisation, not a recording that began late.
  std::optional<double> constant;
};

std::optional<OddStart> find_odd_start(const Judge& judge);

}  // namespace truestep::oracle
