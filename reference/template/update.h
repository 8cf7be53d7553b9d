#pragma once

// The library template for code that is compiled once, not per SIMD target.

#include "truestep/reference/template/coefficients.h"

namespace truestep::reference {
#define TRUESTEP_INLINE inline
#include "truestep/reference/template/update-inl.h"
#undef TRUESTEP_INLINE
}  // namespace truestep::reference
