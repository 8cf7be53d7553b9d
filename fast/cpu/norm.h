#pragma once

// AdaGrad-Scalar's reduce phase, in the order of norm_order.h.

#include "truestep/fast/cpu/targets.h"

namespace truestep::fast::cpu {

/// The sum of g^2 over [begin, end), which is one block of the tensor.
template <class T>
double sum_of_squares(const Target& target, const Coefficients<T>& k, const Operands& tensor,
                      std::size_t begin, std::size_t end);

/// v += |g|^2 at step t.
void add_to_v(const Operands& tensor, double norm2, bool stochastic, std::int64_t t);

}  // namespace truestep::fast::cpu
