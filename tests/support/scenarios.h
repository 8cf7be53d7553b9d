#pragma once

// Random rules and data for the oracle and the kernels.

#include "dice.h"
#include "truestep/oracle/record.h"

namespace truestep::testing {

/// Any dialect but Adafactor, with default, loud or extreme settings, and at times overridden axes
/// or a box.
Rule random_rule(Dice& dice);
Rule random_adafactor(Dice& dice);
Rule random_muon(Dice& dice);

/// The same run on tensors of these shapes, which have the sizes that it was made with.
oracle::Recording with_shapes(oracle::Recording run, const std::vector<io::Shape>& shapes);

/// A run on moderate numbers, which is able to rule out rivals.
oracle::Recording ordinary_run(const Rule& rule, Format format,
                               const std::vector<std::size_t>& sizes, std::int64_t steps,
                               std::uint64_t seed);

/// A run whose elements each follow one pattern (noise, constant, impulse, sparse, alternating,
/// cancelling) at a size anywhere in the format's range, subnormals and near-overflow included.
oracle::Recording hostile_run(const Rule& rule, Format format,
                              const std::vector<std::size_t>& sizes, std::int64_t steps,
                              std::uint64_t seed);

/// A run on one matrix, whose gradients have one non-zero in each row and column, or blocks along
/// such a diagonal, or no zeros. Their sizes span four decades, at a norm from below eps upwards.
oracle::Recording patterned_run(const Rule& rule, Format format, const io::Shape& shape,
                                std::int64_t steps, std::uint64_t seed);

}  // namespace truestep::testing
