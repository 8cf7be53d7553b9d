#pragma once

// The kernels of fast/ as terms of Base/Op.v.

#include "term.h"
#include "variants.h"

namespace truestep::tracer {

/// Of o, k, e and g.
Term trace_body(const fast::Branches& branches);
std::string body_name(const fast::Branches& branches);
/// Every body under every combination of what it branches on, the plainest first.
std::vector<fast::Branches> all_branches();

/// Of o, k, sum and g.
Term trace_add_square();

/// Of o, b, h and gamma, for float.
Term trace_general_power();

/// Of o and s.
Term trace_recipe(const Variant& variant, const StandIns& numbers);

/// Of o and beta: the loop for 1 - beta^t, unrolled.
Term trace_correction(std::int64_t t);

}  // namespace truestep::tracer
