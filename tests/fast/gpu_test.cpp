#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include "support/kernel_digest.h"
#include "truestep/fast/cpu/step.h"
#include "truestep/fast/cuda/step.h"
#include "truestep/fast/kernel_subject.h"

namespace truestep::testing {
namespace {

void require(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

template <class T>
class DeviceCopy {
 public:
  DeviceCopy(const T* host, std::size_t size) : bytes_(size * sizeof(T)) {
    require(cudaMalloc(&device_, bytes_));
    require(cudaMemcpy(device_, host, bytes_, cudaMemcpyHostToDevice));
  }
  ~DeviceCopy() { cudaFree(device_); }
  DeviceCopy(const DeviceCopy&) = delete;
  DeviceCopy& operator=(const DeviceCopy&) = delete;

  [[nodiscard]] T* data() const { return static_cast<T*>(device_); }
  void copy_back(T* host) const {
    require(cudaMemcpy(host, device_, bytes_, cudaMemcpyDeviceToHost));
  }

 private:
  std::size_t bytes_;
  void* device_ = nullptr;
};

template <class T>
void step_on_device(const Rule& rule, const Settings& settings, std::int64_t t,
                    std::span<const fast::Buffers<T>> tensors) {
  for (const fast::Buffers<T>& host : tensors) {
    const DeviceCopy param(host.param, host.size);
    const DeviceCopy grad(host.grad, host.size);
    const DeviceCopy m(host.m, host.size);
    const DeviceCopy v(host.v, host.size);
    const fast::Buffers<T> device{host.size, param.data(), grad.data(), m.data(), v.data()};
    fast::cuda::step(rule, settings, t, {&device, 1});
    param.copy_back(host.param);
    m.copy_back(host.m);
    v.copy_back(host.v);
  }
}

TEST(Gpu, AdamixHasTheBitsOfTheCpuKernel) {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) GTEST_SKIP() << "no CUDA device";
  const auto gpu = fast::make_kernel_subject("cuda", step_on_device<float>, step_on_device<double>);
  const auto cpu = fast::cpu::make_subject();
  const std::vector<std::size_t> sizes{1, 255, 257, 1'100'003};
  for (const std::string& rule : adamix_rules()) {
    for (const Format format : {Format::float32, Format::float64}) {
      EXPECT_EQ(digest(*gpu, rule, format, sizes, true, 1),
                digest(*cpu, rule, format, sizes, true, 1))
          << rule << " in " << to_string(format);
    }
  }
}

}  // namespace
}  // namespace truestep::testing
