#pragma once

// The lines of a formula that a schedule's words stand for.

#include <string>

#include "truestep/rules/surroundings.h"

namespace truestep {

/// They end by assigning scheduled_lr. Empty if there is no schedule.
std::string schedule_lines(const Surroundings& around);

/// Throws InputError if the words do not make one schedule.
void require_one_schedule(const Surroundings& around);

}  // namespace truestep
