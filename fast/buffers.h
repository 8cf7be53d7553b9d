#pragma once

#include <cstddef>

namespace truestep::fast {

/// One tensor's arrays, each of `size` values, with any alignment and no overlap. State that the
/// rule does not keep may be null. Under AdaGrad-Scalar each tensor has its own single value v.
template <class T>
struct Buffers {
  std::size_t size = 0;
  T* param = nullptr;
  const T* grad = nullptr;
  T* m = nullptr;
  T* v = nullptr;
  T* vmax = nullptr;
};

}  // namespace truestep::fast
