#include "truestep/python/native/kernels_call.h"

#include <algorithm>
#include <charconv>

#include "truestep/fast/cuda/emulated.h"
#include "truestep/rules/error.h"

#if TRUESTEP_CUDA
#include <cuda_runtime_api.h>
#endif

namespace truestep::python::kernels {
namespace {

namespace cuda = fast::cuda;

cuda::Launcher launcher_on(int device) {
  if (device == kHost) return cuda::emulator({.blocks = 2, .threads = 3});
#if TRUESTEP_CUDA
  // Our copy of the runtime is not PyTorch's, and this thread may have no context yet.
  if (const cudaError_t error = cudaSetDevice(device); error != cudaSuccess) {
    throw std::runtime_error("truestep's CUDA runtime cannot use device " + std::to_string(device) +
                             ": " + cudaGetErrorString(error));
  }
  return cuda::launch_on_gpu;
#else
  throw Unsupported(
      "this truestep was built without CUDA: install it from source, with nvcc on the PATH");
#endif
}

bool sums_squares(cuda::Kernel kernel) {
  return kernel == cuda::Kernel::add_squares || kernel == cuda::Kernel::add_groups ||
         kernel == cuda::Kernel::add_blocks;
}

}  // namespace

Call::Call(Kernel kernel, int device) : kernel_(std::move(kernel)), device_(device) {
  if (!kernel_.uses_cuda_on(device_)) return;
  cuda_stepper_.emplace(kernel_.stepper.rule(), kernel_.seed,
                        [this](auto&&... launch) { launch_the_part(launch...); });
}

void Call::begin(const fast::Step& step) {
  step_ = step;
  queue_ = {};
  on_device_ = {};
  tensors_.clear();
  places_.clear();
  counts_.clear();
}

void Call::set_lr(double lr) {
  cuda_stepper_ ? cuda_stepper_->set(Setting::lr, lr) : kernel_.stepper.set(Setting::lr, lr);
}

void Call::add(std::size_t place, const fast::Buffers& buffers, const fast::Array& count) {
  tensors_.push_back(buffers);
  places_.push_back(place);
  if (count.is_given()) counts_.push_back(count);
}

std::size_t Call::workspace_bytes() const {
  return cuda_stepper_ ? cuda_stepper_->workspace_bytes(tensors_) : 0;
}

void Call::check() { run(Part::checks, {}); }

void Call::write_norms(std::span<double> squared_norms) { run(Part::norms, squared_norms); }

void Call::step(std::span<double> squared_norms) {
  run(Part::update, squared_norms);
  for (const fast::Array& count : counts_) {
    if (count.format == Format::float64) {
      *static_cast<double*>(count.data) = static_cast<double>(step_.t);
    } else {
      *static_cast<float*>(count.data) = static_cast<float>(step_.t);
    }
  }
}

void Call::run(Part part, std::span<double> squared_norms) {
  const bool takes_a_norm = kernel_.stepper.rule().axes.accumulator == Accumulator::norm;
  if (part != Part::checks && squared_norms.size() != (takes_a_norm ? tensors_.size() : 0))
    throw InputError("a rule with a norm needs one for each tensor, and another rule needs none");
  step_.skip = part == Part::checks;
  try {
    cuda_stepper_ ? run_on_cuda(part, squared_norms) : run_on_cpu(part, squared_norms);
  } catch (const Unsupported&) {
    throw;
  } catch (const InputError& error) {
    throw InputError(with_places(error.what()));
  }
}

void Call::run_on_cpu(Part part, std::span<double> squared_norms) {
  fast::cpu::Stepper& stepper = kernel_.stepper;
  if (part == Part::norms) {
    std::ranges::copy(stepper.squared_norms(tensors_, step_), squared_norms.begin());
  } else if (squared_norms.empty()) {
    stepper.step(tensors_, step_);
  } else {
    stepper.step(tensors_, step_, squared_norms);
  }
}

void Call::run_on_cuda(Part part, std::span<double> squared_norms) {
  launch_ = launcher_on(device_);
  part_ = part;
  squared_norms_ = squared_norms;
  cuda_stepper_->step(tensors_, step_, queue_, on_device_);
}

// Each level of the norm is a launch of its own, so a part of the step is a choice of launches.
void Call::launch_the_part(cuda::Kernel kernel, cuda::Grid grid, const cuda::Arguments& arguments,
                           CUstream_st* stream) const {
  if (part_ == Part::checks) return;
  if (squared_norms_.empty()) return launch_(kernel, grid, arguments, stream);
  if (kernel != cuda::Kernel::prepare && sums_squares(kernel) != (part_ == Part::norms)) return;
  cuda::Arguments with_norms = arguments;
  with_norms.tensor_sums = squared_norms_.data();
  with_norms.norm_is_global = false;
  launch_(kernel, grid, with_norms, stream);
}

// A stepper numbers the tensors of its own list, and the user knows the optimizer's.
std::string Call::with_places(std::string_view message) const {
  constexpr std::string_view word = "of tensor ";
  std::string rewritten;
  for (std::size_t at = 0; (at = message.find(word)) != std::string_view::npos;) {
    std::size_t index = 0;
    const char* const end = message.data() + message.size();
    const char* const rest = std::from_chars(message.data() + at + word.size(), end, index).ptr;
    rewritten.append(message.substr(0, at)).append("of parameter ");
    rewritten += std::to_string(places_.at(index));
    message = {rest, end};
  }
  return rewritten.append(message);
}

}  // namespace truestep::python::kernels
