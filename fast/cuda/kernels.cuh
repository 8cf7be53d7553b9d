#pragma once

#include "truestep/fast/cuda/prepare.cuh"
#include "truestep/fast/cuda/reduce.cuh"
#include "truestep/fast/cuda/update.cuh"

namespace truestep::fast::cuda {

using KernelFunction = void (*)(Arguments);

static KernelFunction function_of(Kernel kernel) {
  switch (kernel) {
    case Kernel::prepare:
      return prepare_kernel;
    case Kernel::add_squares:
      return add_squares_kernel;
    case Kernel::add_groups:
      return add_groups_kernel;
    case Kernel::add_blocks:
      return add_blocks_kernel;
    case Kernel::add_norms:
      return add_norms_kernel;
    case Kernel::update_float32:
      return update_float32_kernel;
    case Kernel::update_float64:
      break;
  }
  return update_float64_kernel;
}

}  // namespace truestep::fast::cuda
