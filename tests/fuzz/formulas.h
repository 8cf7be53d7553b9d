#pragma once

#include <string_view>

namespace truestep {

/// Whatever the checker accepts must print, mutate, lower and run, and its envelope must contain
/// its exact step.
void read_formula(std::string_view input);

}  // namespace truestep
