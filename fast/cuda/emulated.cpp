#include "truestep/fast/cuda/emulated.h"

#include <bit>
#include <cmath>

#include "truestep/fast/kernel_subject.h"

// What nvcc supplies to device code.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define __global__
#define __device__
#define __forceinline__ inline

namespace {

struct Dimension {
  unsigned x = 0;
};
thread_local Dimension gridDim, blockDim, blockIdx, threadIdx;

float __fadd_rn(float a, float b) { return a + b; }
float __fsub_rn(float a, float b) { return a - b; }
float __fmul_rn(float a, float b) { return a * b; }
float __fdiv_rn(float a, float b) { return a / b; }
float __fmaf_rn(float a, float b, float c) { return std::fma(a, b, c); }
float __fsqrt_rn(float a) { return std::sqrt(a); }
unsigned __float_as_uint(float a) { return std::bit_cast<unsigned>(a); }
float __uint_as_float(unsigned a) { return std::bit_cast<float>(a); }
double __dadd_rn(double a, double b) { return a + b; }
double __dsub_rn(double a, double b) { return a - b; }
double __dmul_rn(double a, double b) { return a * b; }
double __ddiv_rn(double a, double b) { return a / b; }
double __fma_rn(double a, double b, double c) { return std::fma(a, b, c); }
double __dsqrt_rn(double a) { return std::sqrt(a); }
long long __double_as_longlong(double a) { return std::bit_cast<long long>(a); }
double __longlong_as_double(long long a) { return std::bit_cast<double>(a); }

}  // namespace
// NOLINTEND(bugprone-reserved-identifier)

#include "truestep/fast/cuda/adamix_kernel.cuh"

namespace truestep::fast::cuda {

std::unique_ptr<Subject> make_emulated_subject(EmulatedGrid grid) {
  const auto step = [grid](const Rule& rule, const Settings& settings, std::int64_t t,
                           auto tensors) {
    for (const auto& b : tensors) {
      launch_adamix(rule, settings, t, b, [&](unsigned blocks, unsigned threads, const auto& k) {
        gridDim.x = grid.blocks != 0 ? grid.blocks : blocks;
        blockDim.x = grid.blocks != 0 ? grid.threads : threads;
        const unsigned count = gridDim.x * blockDim.x;
        for (unsigned i = 0; i < count; ++i) {
          const unsigned thread = grid.backwards ? count - 1 - i : i;
          blockIdx.x = thread / blockDim.x;
          threadIdx.x = thread % blockDim.x;
          adamix_kernel(k, b);
        }
      });
    }
  };
  return make_kernel_subject("cuda/emulated", step, step);
}

}  // namespace truestep::fast::cuda
