#pragma once

#include <functional>
#include <string_view>

namespace truestep {

/// Told, now and then, how much of a long task is done: from 0 to 1. It may be empty, and it may be
/// called from several threads.
using Progress = std::function<void(std::string_view task, double done)>;

}  // namespace truestep
