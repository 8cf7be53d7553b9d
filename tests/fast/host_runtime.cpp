// A stand-in for the CUDA runtime and truestep::cuda, so that the GPU test itself is run without a
// device. Memory is the host's, and the emulator runs each launch at once unless a graph takes it.

#include <cuda_runtime_api.h>

#include <cstdlib>
#include <cstring>
#include <vector>

#include "truestep/fast/cuda/emulated.h"

namespace {

bool is_capturing = false;
std::vector<std::function<void()>> captured;

template <class T>
cudaError_t answer(T* place, T value) {
  *place = value;
  return cudaSuccess;
}

}  // namespace

void truestep::fast::cuda::launch_on_gpu(Kernel kernel, Grid grid, const Arguments& arguments,
                                         CUstream_st* stream) {
  const auto launch = [=] { emulator({3, 2, true})(kernel, grid, arguments, stream); };
  if (!is_capturing) return launch();
  captured.emplace_back(launch);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cudaError_t cudaGetDeviceCount(int* count) { return answer(count, 1); }
cudaError_t cudaDriverGetVersion(int* version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* device, int /*number*/) {
  return answer(device, {.name = "The emulator"});
}
const char* cudaGetErrorString(cudaError_t /*error*/) { return "out of memory"; }

/// The memory starts as NaNs.
cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  *memory = std::malloc(bytes);
  return *memory == nullptr ? cudaErrorMemoryAllocation : cudaMemset(*memory, 0xff, bytes);
}
cudaError_t cudaFree(void* memory) {
  std::free(memory);
  return cudaSuccess;
}
cudaError_t cudaMemset(void* to, int value, std::size_t bytes) {
  std::memset(to, value, bytes);
  return cudaSuccess;
}
cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/) {
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}
/// There is no room for a huge tensor.
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = *total = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* /*stream*/, unsigned /*flags*/) {
  return cudaSuccess;
}
cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return cudaSuccess; }
cudaError_t cudaStreamDestroy(cudaStream_t /*stream*/) { return cudaSuccess; }

// There is one graph at a time.
cudaError_t cudaStreamBeginCapture(cudaStream_t /*stream*/, cudaStreamCaptureMode /*mode*/) {
  captured.clear();
  return answer(&is_capturing, true);
}
cudaError_t cudaStreamEndCapture(cudaStream_t /*stream*/, cudaGraph_t* /*graph*/) {
  return answer(&is_capturing, false);
}
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* /*runnable*/, cudaGraph_t /*graph*/,
                                          unsigned long long /*flags*/) {
  return cudaSuccess;
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t /*runnable*/, cudaStream_t /*stream*/) {
  for (const auto& launch : captured) launch();
  return cudaSuccess;
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t /*runnable*/) { return cudaSuccess; }
cudaError_t cudaGraphDestroy(cudaGraph_t /*graph*/) { return cudaSuccess; }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
