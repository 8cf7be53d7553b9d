#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "truestep/io/array.h"

namespace truestep::testing {

/// The trace of one random rule, format and data set under honest programs. The seed fixes it all.
io::Arrays honest_trace(std::uint64_t seed);

struct CampaignResult {
  std::uint64_t runs = 0;
  std::uint64_t judged = 0;
  std::uint64_t unjudged = 0;
  std::vector<std::uint64_t> alarms;  ///< the seeds of the runs that had an element outside
  std::uint64_t alarms_when_quartered = 0;
};

/// Judges honest traces from `first_seed` on, until `judged` element-steps have been judged.
/// Each is judged again by an envelope with a quarter of the budgets.
CampaignResult run_campaign(std::uint64_t first_seed, std::uint64_t judged);

}  // namespace truestep::testing
