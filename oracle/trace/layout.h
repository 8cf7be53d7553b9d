#pragma once

#include <vector>

#include "truestep/io/array.h"
#include "truestep/rules/subject.h"

namespace truestep::oracle {

/// The distance in elements between neighbours along each axis.
std::vector<std::size_t> strides_of(Layout layout, const io::Shape& shape);

/// Where each element lies, taking them in row-major order.
std::vector<std::size_t> offsets_of(Layout layout, const io::Shape& shape);

/// The array with each row as it would lie in memory in a layout without gaps. Nothing is copied.
io::Array in_memory_order(const io::Array& rows, Layout layout);

}  // namespace truestep::oracle
