#pragma once

// The shapes that an optimizer takes.

#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace truestep {

/// A shape in which some lengths may be kAnyLength.
using ShapePattern = std::vector<std::size_t>;
inline constexpr std::size_t kAnyLength = std::numeric_limits<std::size_t>::max();

/// From 64,32 or 64x32 or (64, 32), where `any` is any length. Throws InputError.
ShapePattern parse_shape(std::string_view text);

/// Whether the shape is one of them. Every shape is, if there are none.
bool is_among(std::span<const ShapePattern> patterns, std::span<const std::size_t> shape);

/// "[any, any] and [8, 4, 3, 3]"
std::string in_words(std::span<const ShapePattern> patterns);

}  // namespace truestep
