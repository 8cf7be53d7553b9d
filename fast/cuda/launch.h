#pragma once

// What the host hands to the kernels. It needs no CUDA header.

#include <array>
#include <functional>

#include "truestep/fast/coefficients.h"
#include "truestep/fast/cuda/forms.h"
#include "truestep/fast/operands.h"

struct CUstream_st;

namespace truestep::fast::cuda {

/// Scalars in device memory, which a step reads when it runs, not when it is queued or captured.
/// Each that is not null stands for the host's value.
struct OnDevice {
  /// t - 1. Each call that steps adds 1, so calls cannot share it.
  std::int64_t* steps_taken = nullptr;
  const float* lr = nullptr;
  const float* grad_scale = nullptr;
  const float* skip = nullptr;  ///< anything but 0 skips the step
  /// Set to 1 by a step that is refused, and never cleared. In pinned host memory, it can be read
  /// without waiting.
  std::int32_t* has_refused = nullptr;
};

/// The first four bytes of the workspace, once a step has run.
enum class Outcome : std::int32_t {
  stepped,
  skipped,
  refused,  ///< a scalar on the device is out of range, so nothing was written
};

/// The start of the workspace: one for the list, or for each tensor that counts its own steps.
/// `prepare` writes it, and the other kernels read it.
struct Prepared {
  Outcome outcome = Outcome::stepped;
  std::int64_t t = 0;
  Coefficients<float> float32;
  Coefficients<double> float64;
};

inline constexpr unsigned kThreads = 256;
/// The elements that a block takes at a time in the update phase. It divides 2^32.
inline constexpr std::size_t kChunk = 4096;
/// The tensors of one launch. They travel in its argument.
inline constexpr std::size_t kBatchSize = 80;

struct Entry {
  Operands tensor;
  /// The number of its first chunk in the launch; or, in the reduce phase, of its first block in
  /// the list.
  std::size_t first = 0;
  bool is_aligned = false;  ///< whether each of its arrays begins at a multiple of 16 bytes
};

/// Every kernel's one argument.
struct Arguments {
  Recipe recipe;
  OnDevice on_device;
  bool has_float32 = false, has_float64 = false;
  bool skips = false;
  bool norm_is_global = false;
  bool counts_each_tensor = false;
  Form form;  ///< of the entries, in the update phase

  Prepared* prepared = nullptr;
  double* group_sums = nullptr;
  double* block_sums = nullptr;
  double* tensor_sums = nullptr;

  std::size_t list_size = 0;
  std::size_t first_tensor = 0;  ///< how many entries the earlier batches had
  std::size_t count = 0;         ///< of entries
  std::size_t end = 0;           ///< the number after the batch's last chunk or block
  std::array<Entry, kBatchSize> entries{};
};
static_assert(sizeof(Arguments) <= 32764, "the limit from CUDA 12.1 and sm_70 on");

enum class Kernel : std::uint8_t {
  prepare,
  add_squares,
  add_groups,
  add_blocks,
  add_norms,
  update_float32,
  update_float64,
  first_compiled_form,  ///< and then one for each of the other kCompiledForms
};

/// The form's own kernel if it has one, or else the one that takes any form.
constexpr Kernel update_kernel_for(const Form& form) {
  for (std::size_t i = 0; i < kCompiledForms.size(); ++i) {
    if (kCompiledForms[i] == form)
      return static_cast<Kernel>(static_cast<std::size_t>(Kernel::first_compiled_form) + i);
  }
  return form.param == Format::float64 ? Kernel::update_float64 : Kernel::update_float32;
}

/// Every kernel gives the same result on any grid.
struct Grid {
  unsigned blocks = 1, threads = 1;
};

using Launcher = std::function<void(Kernel, Grid, const Arguments&, CUstream_st*)>;

/// The launcher for a real device. It is in truestep::cuda, and throws std::runtime_error if the
/// runtime refuses the launch.
void launch_on_gpu(Kernel kernel, Grid grid, const Arguments& arguments, CUstream_st* stream);

}  // namespace truestep::fast::cuda
