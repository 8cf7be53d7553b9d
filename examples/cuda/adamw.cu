// AdamW as a CUDA kernel, and as a subject for `truestep probe --library`. nvcc builds it for a
// GPU, and a plain C++ compiler for the CPU. docs/kernel-guide.md has the commands.

#include <cmath>
#include <cstdint>

#include "device.h"
#include "truestep_subject.h"

namespace {

constexpr int kThreads = 256;

struct Scalars {
  float lr, beta1, beta2, eps, weight_decay, c1, c2;
};

__global__ void adamw(float* x, const float* g, float* m, float* v, int64_t size, Scalars s) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= size) return;
  m[i] = s.beta1 * m[i] + (1 - s.beta1) * g[i];
  v[i] = s.beta2 * v[i] + (1 - s.beta2) * g[i] * g[i];
  x[i] -= s.lr * (m[i] / s.c1 / (sqrtf(v[i] / s.c2) + s.eps) + s.weight_decay * x[i]);
}

void step_one(const truestep_tensor& tensor) {
  const truestep_settings& s = *tensor.settings;
  const auto t = static_cast<double>(tensor.step);
  const Scalars scalars{static_cast<float>(s.lr),
                        static_cast<float>(s.beta1),
                        static_cast<float>(s.beta2),
                        static_cast<float>(s.eps),
                        static_cast<float>(s.weight_decay),
                        static_cast<float>(1 - std::pow(s.beta1, t)),
                        static_cast<float>(1 - std::pow(s.beta2, t))};
  const int64_t size = tensor.size;
  const OnDevice x(tensor.param.data, size), g(tensor.grad.data, size);
  const OnDevice m(tensor.m.data, size), v(tensor.v.data, size);
  const int64_t blocks = (size + kThreads - 1) / kThreads;
  launch(adamw, blocks, kThreads, x.data, g.data, m.data, v.data, size, scalars);
}

const char* step(void* /*context*/, const truestep_request* request) {
  for (int j = 0; j < request->count; ++j) {
    const truestep_tensor& tensor = *request->tensors[j];
    if (tensor.settings->amsgrad || tensor.settings->maximize) return "it is plain AdamW";
    if (tensor.m.dtype != TRUESTEP_FLOAT32 || tensor.v.dtype != TRUESTEP_FLOAT32)
      return "its state is float32";
    if (tensor.size > 0) step_one(tensor);  // a launch of no blocks is an error
  }
  return nullptr;
}

}  // namespace

const truestep_subject* truestep_get_subject() {
  static const truestep_subject subject{.abi = TRUESTEP_ABI,
                                        .name = "AdamW in CUDA, " DEVICE_NAME,
                                        .dtypes = TRUESTEP_FLOAT32,
                                        .features = TRUESTEP_TENSOR_LISTS | TRUESTEP_GROUPS |
                                                    TRUESTEP_SHOWS_STATE | TRUESTEP_LOADS_STATE,
                                        .context = nullptr,
                                        .step = step};
  return &subject;
}
