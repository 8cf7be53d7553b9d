#pragma once

// Runs a kernel on truestep's arrays: on a GPU under nvcc, and otherwise on the CPU, one thread
// after another. The CPU has no shared memory, barriers or warp functions.

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#ifdef __CUDACC__

#define DEVICE_NAME "on the GPU"

/// An error ends the process, which fails the probe. A refusal would only skip the case.
inline void require(cudaError_t code) {
  if (code == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(code));
  std::abort();
}

/// A copy of an array in the GPU's memory, which is copied back at the end of its scope.
class OnDevice {
 public:
  OnDevice(void* host, int64_t size) : host_(host), bytes_(size * sizeof(float)) {
    require(cudaMalloc(&data, bytes_));
    require(cudaMemcpy(data, host_, bytes_, cudaMemcpyHostToDevice));
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    require(cudaMemcpy(host_, data, bytes_, cudaMemcpyDeviceToHost));
    require(cudaFree(data));
  }

  float* data = nullptr;

 private:
  void* host_;
  std::size_t bytes_;
};

template <class Kernel, class... Arguments>
void launch(Kernel kernel, int64_t blocks, int threads, Arguments... arguments) {
  kernel<<<static_cast<unsigned>(blocks), threads>>>(arguments...);
  require(cudaGetLastError());
  require(cudaDeviceSynchronize());
}

#else

#define DEVICE_NAME "on the CPU"
#define __global__
#define __device__

inline struct { unsigned x; } gridDim, blockDim, blockIdx, threadIdx;

/// truestep's own array, so that its guard bytes catch a write out of bounds.
struct OnDevice {
  OnDevice(void* host, int64_t /*size*/) : data(static_cast<float*>(host)) {}

  float* data;
};

template <class Kernel, class... Arguments>
void launch(Kernel kernel, int64_t blocks, int threads, Arguments... arguments) {
  gridDim.x = static_cast<unsigned>(blocks);
  blockDim.x = static_cast<unsigned>(threads);
  for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) {
    for (threadIdx.x = 0; threadIdx.x < blockDim.x; ++threadIdx.x) kernel(arguments...);
  }
}

#endif
