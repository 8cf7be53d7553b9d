#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "truestep/io/array.h"

namespace truestep::testing {

/// The trace of one random rule, format and data set under honest programs. The seed fixes it all.
io::Arrays honest_trace(std::uint64_t seed);

/// The same for a random formula.
io::Arrays honest_formula_trace(std::uint64_t seed);

/// For a rule on the axes or a formula, with quantised state.
io::Arrays honest_codec_trace(std::uint64_t seed);

/// For a Muon, on gradients with a pattern or without.
io::Arrays honest_muon_trace(std::uint64_t seed);

struct CampaignPart {
  std::uint64_t runs = 0;
  std::uint64_t judged = 0;
  std::uint64_t unjudged = 0;
  std::uint64_t alarms_when_quartered = 0;
};

struct CampaignResult {
  CampaignPart all;
  std::map<std::string, CampaignPart> parts;  ///< the runs that have each feature
  /// The seeds of the runs that had an element outside, or whose stochastic rounding was doubted.
  std::vector<std::uint64_t> alarms;
};

/// Judges honest traces from `first_seed` on, until `judged` element-steps have been judged.
/// Each is judged again by an envelope with a quarter of the budgets.
CampaignResult run_campaign(std::uint64_t first_seed, std::uint64_t judged,
                            io::Arrays (*trace_for)(std::uint64_t) = honest_trace);

}  // namespace truestep::testing
