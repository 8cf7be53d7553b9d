#pragma once

#include "truestep/oracle/compare/confirmation.h"

namespace truestep::oracle {

/// The rule with words for a schedule that gives these values of lr, if the runs then pass as it.
std::optional<Rule> with_a_named_schedule(const Rule& rule, const Column& lr, Confirmation& runs);

}  // namespace truestep::oracle
