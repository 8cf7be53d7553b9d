#pragma once

// What `reproduce --rule` makes of a rule, before it looks for a constant C at which that drifts
// away from the optimum. The gradients are C or -1, with a positive mean.

#include <optional>
#include <string>

#include "truestep/properties/refutation/period_search.h"
#include "truestep/properties/refutation/spike_search.h"

namespace truestep::properties {

/// The rule's own betas, eps and gamma, without what belongs to the problem: its step size and
/// schedules, its set, weight decay and `maximize`.
Rule bare(Rule rule);
inline const char* const kBareRule =
    "The step size and the set are the problem's; the rule's schedules, weight decay and maximize "
    "are left out. `truestep refute` takes a rule whole.";

/// C, -1, ..., -1: C steps in all.
std::vector<Row> period_of(std::int64_t c);

/// A C for which its late steps go the wrong way on that period, while they do not for C - 1.
std::optional<std::int64_t> find_period(const Rule& rule);

/// The dialect, with the options and axes that make the rule another one.
std::string short_name(const Rule& rule);
/// The same, with what `bare` takes from it that its user would miss.
std::string bare_name(const Rule& rule);
/// Of the rule as it was given.
std::string search_title(const Rule& rule, bool found, bool certified);
/// Whether the failure is the one that the explanations describe.
bool forgets_a_spike(const Rule& rule);

}  // namespace truestep::properties
