#pragma once

#include <string>
#include <vector>

#include "truestep/rules/python_text.h"

namespace truestep {

/// Where a pasted call's `parameters` are a list of groups, puts their settings among its
/// `arguments`. Returns the words of a mask on the decay, if the groups are one. Throws InputError
/// if they differ in another way, or are not written out.
std::string apply_groups(const std::string& parameters,
                         std::vector<python_text::Call::Argument>& arguments);

}  // namespace truestep
