#pragma once

// Causes that are found by experiment: the run that fails is repeated without what sets it apart.

#include "truestep/oracle/probe/runs.h"

namespace truestep::oracle {

/// What the run fails with and passes without, if that is its layout, its format, its resume or its
/// list.
std::optional<Cause> cause_by_control(Subject& subject, const ProbeRun& failing);

}  // namespace truestep::oracle
