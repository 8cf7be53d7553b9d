#pragma once

// The kernels' arithmetic for one value at a time on the host.

#include "truestep/fast/coefficients.h"
#include "truestep/fast/noise.h"
#include "truestep/fast/scalar_ops.h"

namespace truestep::fast::scalar {

#undef TRUESTEP_KERNEL
#define TRUESTEP_KERNEL inline
#include "truestep/fast/arithmetic-inl.h"

/// Element i of an array.
double read(const void* array, Format format, std::size_t i);

/// Rounds to nearest, or stochastically if a 16-bit format is given `noise`, which is below 2^16.
void write(double value, void* array, Format format, std::size_t i,
           std::optional<std::uint32_t> noise = {});

}  // namespace truestep::fast::scalar
