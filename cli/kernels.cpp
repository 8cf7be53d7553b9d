#include "truestep/cli/kernels.h"

#include "truestep/fast/cpu/step.h"
#include "truestep/fast/cuda/emulated.h"

namespace truestep::cli {

std::unique_ptr<Subject> cpu_kernels() {
#if TRUESTEP_CPU
  return fast::cpu::make_subject();
#else
  return nullptr;
#endif
}

std::unique_ptr<Subject> emulated_cuda_kernels() { return fast::cuda::make_emulated_subject(); }

}  // namespace truestep::cli
