#pragma once

// A named rule's program as terms of Base/Prim.v.

#include "term.h"
#include "variants.h"

namespace truestep::tracer {

/// Of p, s, e, g and norm2. Throws Unsupported if the rule needs a primitive that Coq lacks.
Term trace_template(const Variant& variant, const StandIns& numbers);

/// Of p, s, e and g: one term of norm2.
Term trace_norm_term(const Variant& variant, const StandIns& numbers);

/// Base/Prim.v leaves out the primitives that do nothing, or the same as another. This refuses a
/// meaning in which one of them does more.
[[noreturn]] void throw_unlike_its_twin(const std::string& primitive);

/// The fields of a Prim.primitives record that mean what ExactAlgebra and ExactOps do.
std::vector<std::string> trace_exact_primitives();

}  // namespace truestep::tracer
