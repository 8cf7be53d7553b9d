#pragma once

#include <optional>
#include <span>
#include <vector>

#include "truestep/fast/cpu/step.h"
#include "truestep/fast/cuda/step.h"
#include "truestep/python/native/kernels_tensors.h"

namespace truestep::python::kernels {

/// A rule's stepper, of which each call takes a copy.
struct Kernel {
  fast::cpu::Stepper stepper;
  std::uint64_t seed;
  bool emulates_cuda;  ///< the host's tensors take the CUDA path, through the emulator

  [[nodiscard]] bool uses_cuda_on(int device) const { return device != kHost || emulates_cuda; }
};

/// Tensors that share their settings, device and step count, so that one call steps them all.
/// Nothing here touches Python, so it runs without the GIL.
class Call {
 public:
  Call(Kernel kernel, int device);
  Call(const Call&) = delete;  // its launcher points to it
  Call& operator=(const Call&) = delete;

  /// Begins a step with no tensors. The stepper lives on, and need not check the same list again.
  void begin(const fast::Step& step);

  /// `place` is the parameter's in the optimizer. `count` receives t once the step is taken.
  void add(std::size_t place, const fast::Buffers& buffers, const fast::Array& count);

  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] const std::vector<std::size_t>& places() const { return places_; }

  [[nodiscard]] bool counts_on_host() const { return !counts_.empty(); }

  /// 0 on the CPU path. Otherwise the rest need a queue with so much memory.
  [[nodiscard]] std::size_t workspace_bytes() const;
  void set_queue(const fast::cuda::Queue& queue) { queue_ = queue; }

  void set_lr(double lr);
  void set_grad_scale(double grad_scale) { step_.grad_scale = grad_scale; }
  void set_device_scalars(const fast::cuda::OnDevice& scalars) { on_device_ = scalars; }

  /// Throws what the step would throw, and writes nothing.
  void check();
  /// AdaGrad-Scalar's |g|^2 for each tensor. Here and in `step` they are on the call's device.
  void write_norms(std::span<double> squared_norms);
  /// `squared_norms` is empty unless the rule takes a norm.
  void step(std::span<double> squared_norms);

 private:
  enum class Part : std::uint8_t { checks, norms, update };

  void run(Part part, std::span<double> squared_norms);
  void run_on_cpu(Part part, std::span<double> squared_norms);
  void run_on_cuda(Part part, std::span<double> squared_norms);
  void launch_the_part(fast::cuda::Kernel kernel, fast::cuda::Grid grid,
                       const fast::cuda::Arguments& arguments, CUstream_st* stream) const;
  [[nodiscard]] std::string with_places(std::string_view message) const;

  Kernel kernel_;
  int device_;
  fast::Step step_;
  std::optional<fast::cuda::Stepper> cuda_stepper_;
  fast::cuda::Queue queue_;
  fast::cuda::OnDevice on_device_;
  fast::cuda::Launcher launch_;
  Part part_ = Part::checks;  ///< that is running, on these norms
  std::span<double> squared_norms_;
  std::vector<fast::Buffers> tensors_;
  std::vector<std::size_t> places_;
  std::vector<fast::Array> counts_;
};

}  // namespace truestep::python::kernels
