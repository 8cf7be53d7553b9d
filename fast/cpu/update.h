#pragma once

// The update phase for any stretch of a tensor in any format, from a target's loops.

#include "truestep/fast/cpu/targets.h"

namespace truestep::fast::cpu {

/// Updates elements [begin, end) at step t. T is the tensor's compute type.
template <class T>
void update(const Target& target, const Coefficients<T>& k, std::int64_t t, const Operands& tensor,
            std::size_t begin, std::size_t end);

}  // namespace truestep::fast::cpu
