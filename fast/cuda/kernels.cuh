#pragma once

#include "truestep/fast/cuda/prepare.cuh"
#include "truestep/fast/cuda/reduce.cuh"
#include "truestep/fast/cuda/update.cuh"

namespace truestep::fast::cuda {

using KernelFunction = void (*)(Arguments);

/// In the order of Kernel.
template <std::size_t... kForms>
static constexpr auto functions_with(std::index_sequence<kForms...> /*each*/) {
  return std::to_array<KernelFunction>({prepare_kernel, add_squares_kernel, add_groups_kernel,
                                        add_blocks_kernel, add_norms_kernel, update_float32_kernel,
                                        update_float64_kernel, update_form_kernel<kForms>...});
}

static KernelFunction function_of(Kernel kernel) {
  static const auto functions = functions_with(std::make_index_sequence<kCompiledForms.size()>());
  return functions.at(static_cast<std::size_t>(kernel));
}

}  // namespace truestep::fast::cuda
