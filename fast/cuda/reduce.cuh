#pragma once

// AdaGrad-Scalar's reduce phase, in the order of norm_order.h. Each level is a kernel, and each sum
// is one thread's, so there are no atomics, barriers or shuffles.

#include "truestep/fast/cuda/batch.cuh"
#include "truestep/fast/cuda/packs.cuh"
#include "truestep/fast/norm_order.h"

namespace truestep::fast::cuda {

TRUESTEP_KERNEL bool is_stepping(const Arguments& args) {
  return args.prepared->outcome == Outcome::stepped;
}

TRUESTEP_KERNEL double sum_in_order(const double* terms, std::size_t count) {
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum = __dadd_rn(sum, terms[i]);
  return sum;
}

template <class T>
TRUESTEP_KERNEL double group_sum(const Arguments& args, const Operands& tensor, std::size_t block,
                                 std::size_t group) {
  constexpr unsigned size = kGroupSize<T>;
  const Coefficients<T> k = coefficients_in<T>(*args.prepared);
  const std::size_t begin = block * kNormBlock;
  const std::size_t end = tensor.size - begin < kNormBlock ? tensor.size : begin + kNormBlock;
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(tensor.grad) % 16 == 0;
  Pack<T, size> sums{};
  for (std::size_t i = begin + group * size; i < end; i += kNormLanes<T>) {
    Pack<T, size> grad{};
    if (is_aligned && end - i >= size) {
      grad = load<T, size>(tensor.grad, tensor.format, i);
    } else {
      TRUESTEP_UNROLL
      for (unsigned j = 0; j < size; ++j) {
        if (i + j < end) grad[j] = load<T, 1>(tensor.grad, tensor.format, i + j)[0];
      }
    }
    TRUESTEP_UNROLL
    for (unsigned j = 0; j < size; ++j) sums[j] = add_square(DeviceOps<T>{}, k, sums[j], grad[j]);
  }
  double total = 0;
  TRUESTEP_UNROLL
  for (std::size_t j = 0; j < sums.size(); ++j) total = __dadd_rn(total, sums[j]);
  return total;
}

TRUESTEP_GLOBAL(add_squares_kernel, 4) {
  if (!is_stepping(args)) return;
  for (std::size_t i = args.entries[0].first * kNormGroups + thread_number();
       i < args.end * kNormGroups; i += thread_count()) {
    const Entry& entry = args.entries[owner_of(args, i / kNormGroups)];
    const std::size_t block = i / kNormGroups - entry.first;
    args.group_sums[i] = entry.tensor.format == Format::float64
                             ? group_sum<double>(args, entry.tensor, block, i % kNormGroups)
                             : group_sum<float>(args, entry.tensor, block, i % kNormGroups);
  }
}

TRUESTEP_GLOBAL(add_groups_kernel, 4) {
  if (!is_stepping(args)) return;
  for (std::size_t i = args.entries[0].first + thread_number(); i < args.end; i += thread_count())
    args.block_sums[i] = sum_in_order(args.group_sums + i * kNormGroups, kNormGroups);
}

TRUESTEP_GLOBAL(add_blocks_kernel, 4) {
  if (!is_stepping(args)) return;
  for (std::size_t j = thread_number(); j < args.count; j += thread_count()) {
    const Entry& entry = args.entries[j];
    args.tensor_sums[args.first_tensor + j] =
        sum_in_order(args.block_sums + entry.first, count_pieces(entry.tensor.size, kNormBlock));
  }
}

template <class T>
TRUESTEP_KERNEL void add_to_v(const Arguments& args, const Operands& tensor, double norm2) {
  const Noise noise = state_noise(noise_key(tensor.noise_key, args.prepared->t, 0), 0, 0);
  Pack<T, 1> v = load<T, 1>(tensor.state[0], tensor.state_format[0], 0);
  v[0] = static_cast<T>(__dadd_rn(v[0], norm2));
  store<T, 1>(v, tensor.state[0], tensor.state_format[0], 0, args.recipe.branches.stochastic_state,
              noise);
}

TRUESTEP_GLOBAL(add_norms_kernel, 4) {
  if (!is_stepping(args)) return;
  for (std::size_t j = thread_number(); j < args.count; j += thread_count()) {
    const Operands& tensor = args.entries[j].tensor;
    const double norm2 = args.norm_is_global ? sum_in_order(args.tensor_sums, args.list_size)
                                             : args.tensor_sums[args.first_tensor + j];
    if (tensor.format == Format::float64) {
      add_to_v<double>(args, tensor, norm2);
    } else {
      add_to_v<float>(args, tensor, norm2);
    }
  }
}

}  // namespace truestep::fast::cuda
