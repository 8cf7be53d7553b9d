// All of the kernels' arithmetic, written once for scalars, SIMD, CUDA and a tracer.
//
// O supplies correctly rounded operations and V is its value; scalar_ops.h is their definition.
// These files have no include guards and include no headers, so that they can stand in one
// namespace per SIMD target. Include coefficients.h, constants.h and noise.h first, and define
// TRUESTEP_KERNEL.

// clang-format off
#include "truestep/fast/coefficients-inl.h"
#include "truestep/fast/power-inl.h"
#include "truestep/fast/bodies-inl.h"
#include "truestep/fast/rounding-inl.h"
// clang-format on
