#pragma once

// How the kernels store what a rule's profile leaves unsaid, so that 16 bits train as float32 does.

#include "truestep/rules/rule.h"

namespace truestep::fast {

/// The parameter's, but float32 where 16 bits cannot hold the state.
Format default_state_format(const Axes& axes, Format param);

inline Format state_format_of(const Rule& rule, Slot slot, Format param) {
  return rule.profile.state[slot].value_or(default_state_format(rule.axes, param));
}

/// Rounded to nearest, a step or a decay of under half a spacing is lost, however often it recurs.
/// Master weights lose none, so their cast needs no noise.
inline bool rounds_params_at_random(const Profile& profile) {
  return profile.rounding ? profile.rounding == Rounding::stochastic : !profile.master;
}

inline bool rounds_state_at_random(const Profile& profile) {
  return profile.state_rounding.value_or(profile.rounding.value_or(Rounding::stochastic)) ==
         Rounding::stochastic;
}

/// Whether any store of such a parameter's step draws noise.
bool draws_noise(const Rule& rule, Format param);

/// The rule with those defaults written out wherever `check` would assume others.
Rule with_storage_stated(Rule rule, Format param);

}  // namespace truestep::fast
