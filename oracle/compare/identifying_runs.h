#pragma once

// The runs that `identify` puts a subject through. Optimizers that resemble a rule on one of them
// part from it on another.

#include "truestep/oracle/probe/script.h"

namespace truestep::oracle {

/// Settings are fitted on the first of these that the subject takes.
std::vector<Script> runs_of_each_shape(const Rule& told, Format format);

/// Extreme sizes, a list of tensors and many steps, on a shape that the subject takes.
std::vector<Script> runs_on_one_shape(const Rule& told, Format format, const io::Shape& shape);

/// Shows terms that float32 rounds away, such as a decay with lr weight_decay below 2^-25.
Script run_in_float64(const Rule& told, const io::Shape& shape);

/// Only a change of lr shows whether it scales the decay, and where it meets a momentum buffer.
Script run_with_a_change_of_lr(const Rule& told, Format format, const io::Shape& shape);

}  // namespace truestep::oracle
