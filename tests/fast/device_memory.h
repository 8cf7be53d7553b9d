#pragma once

// Device memory for the GPU test and the GPU benchmark.

#include <cuda_runtime_api.h>

#include <iostream>
#include <memory>
#include <stdexcept>

namespace truestep::testing {

/// The exit code that CTest reports as a skip.
inline constexpr int kSkipped = 77;

inline void require(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

/// Prints the device's name, or that there is none. A driver that is too old is an error.
inline bool has_a_device() {
  int devices = 0;
  const cudaError_t error = cudaGetDeviceCount(&devices);
  int driver = 0;
  cudaDriverGetVersion(&driver);  // leaves 0 if there is none
  if (driver == 0 || error == cudaErrorNoDevice || error == cudaErrorStubLibrary) {
    std::cout << "Skipped: there is no CUDA device" << (driver == 0 ? " or driver\n" : "\n");
    return false;
  }
  require(error);
  cudaDeviceProp device{};
  require(cudaGetDeviceProperties(&device, 0));
  std::cout << device.name << ", sm_" << device.major << device.minor << '\n';
  return true;
}

using DeviceBytes = std::unique_ptr<std::byte, cudaError_t (*)(void*)>;

inline DeviceBytes zeroed_on_device(std::size_t bytes) {
  void* memory = nullptr;
  require(cudaMalloc(&memory, bytes));
  DeviceBytes owned(static_cast<std::byte*>(memory), cudaFree);
  require(cudaMemset(memory, 0, bytes));
  require(cudaDeviceSynchronize());
  return owned;
}

/// In either direction. It has finished when it returns.
inline void copy_bytes(void* to, const void* from, std::size_t bytes) {
  require(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  require(cudaDeviceSynchronize());
}

}  // namespace truestep::testing
