#pragma once

#include <string>

#include "truestep/rules/gradient_list.h"

namespace truestep::io {

/// Reads one gradient from each line, or a list as `claims` prints it: g = 4, -1 (2 times),
/// repeated. There, g = (4, -1, -1) alone is one vector if `expects_vectors`, and else three steps.
/// Throws InputError, with the line and a remedy.
GradientList read_gradients(const std::string& path, bool expects_vectors);

}  // namespace truestep::io
