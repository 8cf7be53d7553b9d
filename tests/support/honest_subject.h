#pragma once

#include <memory>

#include "truestep/rules/subject.h"

namespace truestep::testing {

/// Honest implementations of any element-wise or norm rule, restated without the template. Each
/// element runs a program of its own, drawn from the seed: the order of each sum and product, FMA,
/// flushing, excess precision, the form of each average and correction, and how scalars are
/// rounded.
std::unique_ptr<Subject> make_honest_subject(std::uint64_t seed);

}  // namespace truestep::testing
