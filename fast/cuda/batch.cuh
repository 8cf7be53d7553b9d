#pragma once

#include "truestep/fast/cuda/device_ops.cuh"
#include "truestep/fast/cuda/launch.h"

// Each kernel is static, so that one program can hold both the real one and the emulated one.
// Four blocks to a multiprocessor leave each thread 64 registers.
#define TRUESTEP_GLOBAL(name, blocks)                        \
  static __global__ void __launch_bounds__(kThreads, blocks) \
      name(const __grid_constant__ Arguments args)

namespace truestep::fast::cuda {

TRUESTEP_KERNEL std::size_t thread_number() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

TRUESTEP_KERNEL std::size_t thread_count() { return std::size_t{gridDim.x} * blockDim.x; }

/// The number of the entry that has this chunk or block. Empty tensors have none.
TRUESTEP_KERNEL unsigned owner_of(const Arguments& args, std::size_t piece) {
  unsigned low = 0;
  auto high = static_cast<unsigned>(args.count);
  while (high - low > 1) {
    const unsigned middle = (low + high) / 2;
    if (args.entries[middle].first <= piece) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

TRUESTEP_KERNEL Prepared& prepared_for(const Arguments& args, std::size_t entry) {
  Prepared* const prepared =
      args.prepared + (args.counts_each_tensor ? args.first_tensor + entry : 0);
  __builtin_assume(__isGlobal(prepared));
  return *prepared;
}

template <class T>
TRUESTEP_KERNEL const Coefficients<T>& coefficients_in(const Prepared& prepared) {
  if constexpr (sizeof(T) == sizeof(double)) {
    return prepared.float64;
  } else {
    return prepared.float32;
  }
}

}  // namespace truestep::fast::cuda
