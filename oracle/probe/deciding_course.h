#pragma once

// Behind a sign, a maximum or a mask, state that the subject hides matters only for some gradients.

#include "truestep/oracle/probe/script.h"

namespace truestep::oracle {

/// An element's gradients, as multiples of its first.
using Course = std::vector<double>;

/// A short course in which the parameter shows if hidden state is lost, too small or too large
/// after step `lead`. It is empty if the rule has no branch, or if any gradients would do.
Course deciding_course(const Rule& rule, Format format, const PerSlot<bool>& is_hidden,
                       std::size_t lead);

/// Puts every element on the course, with more steps if it needs them. A gradient of 0 stays.
void follow(const Course& course, Script& script);

}  // namespace truestep::oracle
