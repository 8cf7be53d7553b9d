#pragma once

// The shapes of a case, for a subject that takes only some.

#include "truestep/io/array.h"
#include "truestep/rules/shapes.h"

namespace truestep::oracle {

/// Every case runs on a shape that is given, so none may have more elements.
inline constexpr std::size_t kLargestGivenShape = 1 << 16;

/// The shape itself, if it is among them. Otherwise one of theirs, of about as many elements.
io::Shape nearest_among(std::span<const ShapePattern> patterns, const io::Shape& shape);

/// Shapes of like proportions, small enough for exact arithmetic.
std::vector<io::Shape> miniatures_of(std::span<const ShapePattern> patterns);

/// Throws InputError if a probe could not run one of them.
void require_small(std::span<const ShapePattern> patterns);

}  // namespace truestep::oracle
