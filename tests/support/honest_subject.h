#pragma once

#include <memory>

#include "truestep/rules/subject.h"

namespace truestep::testing {

/// Honest implementations of any named rule, restated without formulas. Each element, or for
/// Adafactor each tensor, runs a program of its own, drawn from the seed: the order of each sum and
/// product, FMA, flushing, excess precision, the form of each average and correction, how scalars
/// are rounded, and how a master copy or a Kahan sum is kept. Under a norm all elements run one
/// program, and so share the noise of stochastic rounding.
std::unique_ptr<Subject> make_honest_subject(std::uint64_t seed);

}  // namespace truestep::testing
