#pragma once

// The lr of each step, where a trace does not have it.

#include "truestep/oracle/judge/judge.h"

namespace truestep::oracle {

/// One number is fitted to each step, which says something only of many more elements than one.
inline constexpr std::size_t kFewestElementsForAnLr = 8;
inline constexpr std::size_t kFewestStepsOfASchedule = 8;

/// Least squares for a factor on the lr of each of the first rows, in which the step is linear, and
/// how far the true factor may be from it. Nothing if some step fits no factor.
std::optional<Column> factors_on_lr(const Trace& trace, std::size_t tensor, const Rule& rule,
                                    std::optional<Format> dtype, std::size_t rows);

/// A schedule warms up, decays and now and then restarts. Factors that follow the data turn often.
bool is_regular(const Column& factors);

}  // namespace truestep::oracle
