#pragma once

#include <span>

#include "truestep/fast/cuda/launch.h"
#include "truestep/fast/stepper.h"

namespace truestep::fast::cuda {

/// Where a step runs.
struct Queue {
  CUstream_st* stream = nullptr;
  /// Device memory, aligned to 8 bytes, that is the step's alone until it has run.
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
};

/// As cpu::Stepper, with the same bits, for arrays on the current device.
class Stepper : public fast::Stepper {
 public:
  explicit Stepper(Rule rule, std::uint64_t seed = 0, Launcher launcher = launch_on_gpu);

  /// It depends only on the rule, the sizes of the parameters, and whether they count their steps.
  [[nodiscard]] std::size_t workspace_bytes(std::span<const Buffers> tensors) const;

  /// Queues the step. It only launches kernels, so a graph can capture it. Throws InputError or
  /// Unsupported before it launches any.
  void step(std::span<const Buffers> tensors, const Step& step, const Queue& queue,
            const OnDevice& on_device = {});

 private:
  void require_device_memory(const Queue& queue, std::size_t needed, const OnDevice& scalars) const;
  void launch_reduce_phase(Arguments& arguments, CUstream_st* stream) const;
  void launch_update_phase(Format format, Arguments& arguments, CUstream_st* stream) const;

  Launcher launch_;
};

}  // namespace truestep::fast::cuda
