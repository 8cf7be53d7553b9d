#pragma once

#include <string_view>

namespace truestep {

/// Whatever the checker accepts must print, mutate, lower and run, and its envelope must contain
/// its exact step.
void read_formula(std::string_view input);

/// Whatever is accepted as an objective must have a gradient, or say why it is undefined.
void read_objective(std::string_view input);

}  // namespace truestep
