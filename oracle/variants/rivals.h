#pragma once

// How much more than the required rivals the data rule out.

#include "truestep/oracle/judge/assess.h"

namespace truestep::oracle {

/// Under `strict` they are required, and tried on every element; otherwise on the sample.
std::vector<Rival> sibling_rivals(const Case& data, const Rule& rule, bool strict);

std::optional<double> lr_resolution(const Case& data, const Judge& judge);

}  // namespace truestep::oracle
