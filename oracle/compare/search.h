#pragma once

// Fits each dialect's settings to runs. Only what their Confirmation confirms comes back.

#include "truestep/oracle/compare/confirmation.h"
#include "truestep/oracle/compare/identify.h"

namespace truestep::oracle {

/// Adafactor and the library's formulas at their defaults or the hint's, and the other dialects at
/// any settings. At most one rule for each dialect and choice of its options.
/// Throws InputError if the first run is not a trace of any rule.
std::vector<Rule> search_plainly(Confirmation& runs, const IdentifyOptions& options);

/// What is slow to fit: Adafactor and the library's formulas at any settings, clipping and masks.
std::vector<Rule> search_deeply(Confirmation& runs, const IdentifyOptions& options);

/// What is left of the matches once a run is added. One that it refutes is fitted again, since the
/// earlier runs may not have shown one of its settings.
std::vector<Rule> search_again(const std::vector<Rule>& matches, Confirmation& runs,
                               const IdentifyOptions& options);

/// The settings of a match that could be half as large, or twice, for all that the runs show.
std::vector<Setting> undetermined_settings(const Rule& match, Confirmation& runs);

/// Calls work(i) for each i below `count`, on all threads.
void search_in_parallel(std::size_t count, const IdentifyOptions& options,
                        const std::function<void(std::size_t)>& work);

/// The first few of rules that matched small tensors, with their state quantised.
std::vector<Rule> search_codecs(const std::vector<Rule>& plain, Confirmation& runs,
                                const IdentifyOptions& options);

/// A rule keeps its own codec and iteration, which are part of what its name says.
Rule with_the_hints_profile(Rule rule, const IdentifyOptions& options);

/// False if the latest run could not tell the rule from a plainer one.
bool is_worth_trying(const Rule& rule, const Confirmation& runs, const IdentifyOptions& options);

}  // namespace truestep::oracle
