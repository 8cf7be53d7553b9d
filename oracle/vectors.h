#pragma once

#include "truestep/io/array.h"
#include "truestep/rules/rule.h"

namespace truestep::oracle {

/// Single steps with exact inputs and state, the ranges that they allow, and the faults that each
/// is for. With the array `new_param` added they are a trace. docs/vectors.md has the format.
/// Throws InputError for a rule that single steps cannot test.
io::Arrays make_vectors(const Rule& rule, Format format, std::uint64_t seed = 1);

}  // namespace truestep::oracle
