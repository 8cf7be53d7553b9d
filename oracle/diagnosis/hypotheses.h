#pragma once

// The catalogue of faults. Each function gives those of one kind that could apply to a trace.

#include "truestep/oracle/diagnosis/judged_trace.h"

namespace truestep::oracle::hypotheses {

using List = std::vector<Hypothesis>;

/// The `change` of a fault that no rule string can spell.
inline constexpr const char* kOnceAllowedFor = "once that is allowed for";

List other_axes(const JudgedTrace& failing);
List other_dialects(const JudgedTrace& failing);
List wrong_counters(const JudgedTrace& failing);
List misread_settings(const JudgedTrace& failing);
List fitted_settings(const JudgedTrace& failing);
List lost_state(const JudgedTrace& failing);
List misread_gradients(const JudgedTrace& failing);
List other_arithmetic(const JudgedTrace& failing);
List approximate_arithmetic(const JudgedTrace& failing);

/// The optimizer counts step t of this tensor as counter(tensor, t).
Hypothesis counting(
    std::string cause,
    const std::function<std::int64_t(const std::string& tensor, std::int64_t t)>& counter);

/// It takes the gradient g to be distorted(g).
Hypothesis distorting(std::string cause, const std::function<double(double)>& distorted);

}  // namespace truestep::oracle::hypotheses
