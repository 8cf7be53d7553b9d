#pragma once

#include "truestep/io/array.h"

namespace truestep::io {

/// What a .npy file says about its array.
struct NpyHeader {
  std::string descr;  ///< such as "<f4"; empty for a structured type
  bool fortran_order = false;
  Shape shape;
  std::uint64_t length = 0;  ///< of everything before the data
};

/// Throws InputError, also for an array of Python objects.
NpyHeader read_npy_header(const Bytes& file);

}  // namespace truestep::io
