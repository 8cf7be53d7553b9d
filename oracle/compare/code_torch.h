#pragma once

// What PyTorch does outside an optimizer's constructor.

#include "truestep/oracle/compare/code_arguments.h"

namespace truestep::oracle {

/// The constructor's first argument. Each of `members` is Python for one group's tensors.
/// Throws Unsupported if the groups differ in what a group cannot hold.
std::string torch_groups(const std::vector<CallParts>& groups,
                         const std::vector<std::string>& members);

/// A scheduler, and a function that clips, steps and schedules. Empty if neither is needed.
std::string torch_statements(const std::vector<CallParts>& groups);

}  // namespace truestep::oracle
