#pragma once

#include <cstdint>

namespace truestep::oracle {

/// Why a verdict is given. The first four are failures. `assess` gives those that one trace can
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

}  // namespace truestep::oracle
