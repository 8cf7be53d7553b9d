#pragma once

// The first kernel of a step: one thread reads the scalars and works out the coefficients.

#include "truestep/fast/cuda/batch.cuh"

namespace truestep::fast::cuda {

/// Returns whether they can be used.
template <class T>
TRUESTEP_KERNEL bool prepare_coefficients(const Recipe& recipe, Coefficients<T>& stored) {
  const Coefficients<T> k = coefficients<T>(DeviceOps<double>{}, recipe);
  stored = k;
  return can_unscale<T>(recipe) && are_finite(k);
}

TRUESTEP_GLOBAL(prepare_kernel) {
  if (thread_number() != 0) return;
  const OnDevice& scalars = args.on_device;
  Prepared& prepared = *args.prepared;
  if (args.skips || (scalars.skip != nullptr && *scalars.skip != 0)) {
    prepared.outcome = Outcome::skipped;
    return;
  }
  prepared.outcome = Outcome::refused;
  Recipe recipe = args.recipe;
  if (scalars.steps_taken != nullptr) {
    const std::int64_t taken = *scalars.steps_taken;
    if (taken < 0 || taken == INT64_MAX) return;
    recipe.t = taken + 1;
  }
  if (scalars.lr != nullptr) recipe.lr = *scalars.lr;
  if (scalars.grad_scale != nullptr) recipe.grad_scale = *scalars.grad_scale;
  if (!(recipe.lr >= 0)) return;
  if (args.has_float32 && !prepare_coefficients(recipe, prepared.float32)) return;
  if (args.has_float64 && !prepare_coefficients(recipe, prepared.float64)) return;
  prepared.t = recipe.t;
  prepared.outcome = Outcome::stepped;
  if (scalars.steps_taken != nullptr) *scalars.steps_taken = recipe.t;
}

}  // namespace truestep::fast::cuda
