#include "truestep/fast/cuda/emulated.h"

#include "truestep/fast/cuda/step.h"
#include "truestep/fast/kernel_subject.h"

// clang-format off
#include "truestep/fast/cuda/host_shims.h"
#include "truestep/fast/cuda/kernels.cuh"
// clang-format on

namespace truestep::fast::cuda {

void emulate_thread(Kernel kernel, Grid grid, unsigned block, unsigned thread,
                    const Arguments& arguments) {
  gridDim.x = grid.blocks;
  blockDim.x = grid.threads;
  blockIdx.x = block;
  threadIdx.x = thread;
  function_of(kernel)(arguments);
}

Launcher emulator(EmulatedGrid wanted) {
  return [wanted](Kernel kernel, Grid grid, const Arguments& arguments, CUstream_st* /*stream*/) {
    if (wanted.blocks != 0) grid = {wanted.blocks, wanted.threads};
    const std::size_t count = std::size_t{grid.blocks} * grid.threads;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t thread = wanted.backwards ? count - 1 - i : i;
      emulate_thread(kernel, grid, thread / grid.threads, thread % grid.threads, arguments);
    }
  };
}

std::unique_ptr<Subject> make_emulated_subject(EmulatedGrid grid) {
  const auto step_on_host = [grid](const Rule& rule, auto tensors, const Step& step) {
    Stepper stepper(rule, 0, emulator(grid));
    // All ones are NaNs, which would spoil any sum that read what no kernel has written.
    std::vector workspace(stepper.workspace_bytes(tensors), std::byte{0xff});
    stepper.step(tensors, step, {nullptr, workspace.data(), workspace.size()});
  };
  return make_kernel_subject("cuda/emulated", step_on_host);
}

}  // namespace truestep::fast::cuda
