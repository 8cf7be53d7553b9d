#pragma once

#include "truestep/fast/cuda/device_ops.cuh"
#include "truestep/fast/cuda/launch.h"

// Each kernel is static, so that one program can hold both the real one and the emulated one.
#define TRUESTEP_GLOBAL(name) \
  static __global__ void __launch_bounds__(kThreads, 2) name(const __grid_constant__ Arguments args)

namespace truestep::fast::cuda {

TRUESTEP_KERNEL std::size_t thread_number() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

TRUESTEP_KERNEL std::size_t thread_count() { return std::size_t{gridDim.x} * blockDim.x; }

/// The entry that has this chunk or block. Empty tensors have none, and are passed over.
TRUESTEP_KERNEL const Entry& owner_of(const Arguments& args, std::size_t piece) {
  std::size_t low = 0;
  std::size_t high = args.count;
  while (high - low > 1) {
    const std::size_t middle = (low + high) / 2;
    if (args.entries[middle].first <= piece) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return args.entries[low];
}

template <class T>
TRUESTEP_KERNEL const Coefficients<T>& prepared_for(const Arguments& args) {
  if constexpr (sizeof(T) == sizeof(double)) {
    return args.prepared->float64;
  } else {
    return args.prepared->float32;
  }
}

TRUESTEP_KERNEL bool is_stepping(const Arguments& args) {
  return args.prepared->outcome == Outcome::stepped;
}

}  // namespace truestep::fast::cuda
