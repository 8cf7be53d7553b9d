#pragma once

#include "truestep/rules/progress.h"

namespace truestep::cli {

/// Draws one line on standard error if that is a terminal: after half a second, and then at most
/// ten times a second. The last copy to be destroyed erases it. Never empty, and thread-safe.
Progress terminal_progress();

}  // namespace truestep::cli
