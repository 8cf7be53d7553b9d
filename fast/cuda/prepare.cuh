#pragma once

// The first kernel of a step. For each step count, one thread reads the scalars and works out the
// coefficients.

#include "truestep/fast/cuda/batch.cuh"

namespace truestep::fast::cuda {

/// Returns whether they can be used.
template <class T>
TRUESTEP_KERNEL bool prepare_coefficients(const Recipe& recipe, Coefficients<T>& stored) {
  const Coefficients<T> k = coefficients<T>(DeviceOps<double>{}, recipe);
  stored = k;
  return can_unscale<T>(recipe) && are_finite(k);
}

/// `own_count` is a tensor's steps_taken, or null.
TRUESTEP_KERNEL Outcome prepare(const Arguments& args, double* own_count, Prepared& prepared) {
  const OnDevice& scalars = args.on_device;
  if (args.skips || (scalars.skip != nullptr && *scalars.skip != 0)) return Outcome::skipped;
  Recipe recipe = args.recipe;
  if (scalars.steps_taken != nullptr) {
    const std::int64_t taken = *scalars.steps_taken;
    if (taken < 0 || taken == INT64_MAX) return Outcome::refused;
    recipe.t = taken + 1;
  }
  if (own_count != nullptr) {
    const double taken = *own_count;
    if (!(taken >= 0 && taken < 0x1p53)) return Outcome::refused;
    recipe.t = static_cast<std::int64_t>(taken) + 1;
    if (static_cast<double>(recipe.t - 1) != taken) return Outcome::refused;
  }
  if (scalars.lr != nullptr) recipe.lr = *scalars.lr;
  if (scalars.grad_scale != nullptr) recipe.grad_scale = *scalars.grad_scale;
  if (!(recipe.lr >= 0)) return Outcome::refused;
  if (args.has_float32 && !prepare_coefficients(recipe, prepared.float32)) return Outcome::refused;
  if (args.has_float64 && !prepare_coefficients(recipe, prepared.float64)) return Outcome::refused;
  prepared.t = recipe.t;
  if (scalars.steps_taken != nullptr) *scalars.steps_taken = recipe.t;
  if (own_count != nullptr) *own_count = static_cast<double>(recipe.t);
  return Outcome::stepped;
}

TRUESTEP_GLOBAL(prepare_kernel, 2) {
  const std::size_t count = args.counts_each_tensor ? args.count : 1;
  for (std::size_t j = thread_number(); j < count; j += thread_count()) {
    Prepared& prepared = prepared_for(args, j);
    double* const own_count =
        args.counts_each_tensor ? args.entries[j].tensor.steps_taken : nullptr;
    const Outcome outcome = prepare(args, own_count, prepared);
    prepared.outcome = outcome;
    // Threads that store here all store the same value.
    if (outcome == Outcome::refused && args.on_device.has_refused != nullptr)
      *args.on_device.has_refused = 1;
  }
}

}  // namespace truestep::fast::cuda
