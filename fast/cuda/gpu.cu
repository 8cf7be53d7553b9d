#include <cuda_fp16.h>

#include <stdexcept>
#include <string>

#include "truestep/fast/cuda/kernels.cuh"

namespace truestep::fast::cuda {

void launch_on_gpu(Kernel kernel, Grid grid, const Arguments& arguments, CUstream_st* stream) {
  void* argument = const_cast<Arguments*>(&arguments);  // the runtime only copies it
  const cudaError_t error =
      cudaLaunchKernel(reinterpret_cast<const void*>(function_of(kernel)), dim3(grid.blocks),
                       dim3(grid.threads), &argument, 0, stream);
  if (error != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA launch failed: ") + cudaGetErrorString(error));
  }
}

}  // namespace truestep::fast::cuda
