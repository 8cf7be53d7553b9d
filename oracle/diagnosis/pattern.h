#pragma once

// Causes that are read off the errors, with no other rule to confirm them.

#include "truestep/oracle/diagnosis/judged_trace.h"

namespace truestep::oracle {

/// What all the errors have in common, if that is a fault by itself: they fill one part of each
/// tensor, or are skipped updates, or NaN at lr = 0, or there is only a bias.
std::optional<Cause> observed_cause(JudgedTraces traces);

}  // namespace truestep::oracle
