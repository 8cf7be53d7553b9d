#pragma once

#include <algorithm>

#include "truestep/fast/buffers.h"
#include "truestep/fast/cuda/device_ops.cuh"
#include "truestep/fast/step_plan.h"
#include "truestep/rules/error.h"

namespace truestep::fast::cuda {

// clang-format off
#undef TRUESTEP_KERNEL
#define TRUESTEP_KERNEL __device__ __forceinline__
#include "truestep/fast/power-inl.h"
#include "truestep/fast/bodies-inl.h"
// clang-format on

/// Any grid covers the tensor: each thread strides over it. It is static so that one program can
/// hold both the real kernel and the emulated one.
template <class T>
static __global__ void adamix_kernel(const Coefficients<T> k, const Buffers<T> b) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < b.size;
       i += stride) {
    T x = b.param[i];
    T m = b.m[i];
    T v = b.v[i];
    adamix(DeviceOps<T>{}, k, b.grad[i], x, m, v);
    b.param[i] = x;
    b.m[i] = m;
    b.v[i] = v;
  }
}

/// The host's half of a step: checks it, then calls launch(blocks, threads, coefficients).
template <class T, class Launch>
void launch_adamix(const Rule& rule, const Settings& settings, std::int64_t t, const Buffers<T>& b,
                   const Launch& launch) {
  constexpr unsigned threads = 256;
  constexpr std::size_t most_blocks = 4096;
  const StepPlan<T> plan = plan_step<T>(rule, settings, t);
  if (plan.body != Body::adamix) throw Unsupported("the only CUDA kernel is paper.adamix");
  if (b.size == 0) return;
  if (b.param == nullptr || b.grad == nullptr || b.m == nullptr || b.v == nullptr) {
    throw InputError("Adamix needs the arrays param, grad, m and v");
  }
  launch(static_cast<unsigned>(std::min((b.size + threads - 1) / threads, most_blocks)), threads,
         plan.k);
}

}  // namespace truestep::fast::cuda
