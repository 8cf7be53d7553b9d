#include <stdexcept>
#include <string>

#include "truestep/fast/cuda/adamix_kernel.cuh"
#include "truestep/fast/cuda/step.h"

namespace truestep::fast::cuda {
namespace {

template <class T>
void run(const Rule& rule, const Settings& settings, std::int64_t t,
         std::span<const Buffers<T>> tensors, cudaStream_t stream) {
  // A dry run first, so that a bad tensor is refused before any is written.
  for (const Buffers<T>& b : tensors) {
    launch_adamix(rule, settings, t, b, [](unsigned, unsigned, const Coefficients<T>&) {});
  }
  for (const Buffers<T>& b : tensors) {
    launch_adamix(rule, settings, t, b,
                  [&](unsigned blocks, unsigned threads, const Coefficients<T>& k) {
                    adamix_kernel<<<blocks, threads, 0, stream>>>(k, b);
                  });
    if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
      throw std::runtime_error(std::string("CUDA launch failed: ") + cudaGetErrorString(error));
    }
  }
}

}  // namespace

void step(const Rule& rule, const Settings& settings, std::int64_t t,
          std::span<const Buffers<float>> tensors, CUstream_st* stream) {
  run(rule, settings, t, tensors, stream);
}

void step(const Rule& rule, const Settings& settings, std::int64_t t,
          std::span<const Buffers<double>> tensors, CUstream_st* stream) {
  run(rule, settings, t, tensors, stream);
}

}  // namespace truestep::fast::cuda
