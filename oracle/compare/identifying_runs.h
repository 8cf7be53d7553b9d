#pragma once

// The runs that `identify` puts a subject through. Optimizers that resemble a rule on one of them
// part from it on another.

#include "truestep/oracle/probe/script.h"

namespace truestep::oracle {

/// A match must pass each of these that the subject takes. Settings are fitted on the first.
std::vector<Script> runs_to_confirm_on(const Rule& told, Format format);

/// Shows terms that float32 rounds away, such as a decay with lr weight_decay below 2^-25.
Script run_in_float64(const Rule& told);

/// Only a change of lr shows where it meets a momentum buffer.
Script run_with_a_change_of_lr(const Rule& told, Format format);

}  // namespace truestep::oracle
