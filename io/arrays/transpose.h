#pragma once

#include "truestep/io/array.h"

namespace truestep::io {

/// Rewrites an array whose bytes lie in Fortran's order at the end of `scratch`, a tile at a time.
Array to_row_major(const Array& column_major, ScratchFile& scratch);

}  // namespace truestep::io
