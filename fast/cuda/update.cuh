#pragma once

// The update phase. One kernel per compute type holds every body and every format, and all of its
// threads take the same branches between them.

#include <utility>

#include "truestep/fast/cuda/batch.cuh"
#include "truestep/fast/cuda/packs.cuh"

namespace truestep::fast::cuda {

template <class T>
struct Packs {
  Pack<T> grad, x, a, b, c;
};

template <Body kBody, class T>
TRUESTEP_KERNEL void update_if_chosen(Body body, const Coefficients<T>& k, Packs<T>& p) {
  if (body != kBody) return;
  TRUESTEP_UNROLL
  for (std::size_t j = 0; j < p.x.size(); ++j)
    update<kBody>(DeviceOps<T>{}, k, p.grad[j], p.x[j], p.a[j], p.b[j], p.c[j]);
}

template <class T, std::size_t... kBodies>
TRUESTEP_KERNEL void update_packs(Body body, const Coefficients<T>& k, Packs<T>& p,
                                  std::index_sequence<kBodies...> /*each*/) {
  (update_if_chosen<static_cast<Body>(kBodies)>(body, k, p), ...);
}

template <class T>
TRUESTEP_KERNEL void update_place(const Arguments& args, const Coefficients<T>& k,
                                  const Operands& tensor, const NoiseKeys& keys, Place place) {
  const Branches& how = args.recipe.branches;
  const std::size_t states = args.state_arrays;
  const bool mastered = sizeof(T) == sizeof(float) && tensor.master != nullptr;
  const Format x_format = mastered ? Format::float32 : tensor.format;
  const auto& formats = tensor.state_format;

  const Words grad = fetch<T>(tensor.grad, tensor.format, place);
  const Words x = fetch<T>(mastered ? tensor.master : tensor.param, x_format, place);
  const bool shares_v = how.body == Body::adagrad_scalar;
  const Words a = states > 0 || shares_v
                      ? fetch<T>(tensor.state[0], formats[0], shares_v ? Place{0, 1} : place)
                      : Words{};
  const Words b = states > 1 ? fetch<T>(tensor.state[1], formats[1], place) : Words{};
  const Words c = states > 2 ? fetch<T>(tensor.state[2], formats[2], place) : Words{};

  Packs<T> p{decoded<T>(grad, tensor.format), decoded<T>(x, x_format), decoded<T>(a, formats[0]),
             decoded<T>(b, formats[1]), decoded<T>(c, formats[2])};
  TRUESTEP_UNROLL
  for (std::size_t j = 1; j < p.a.size(); ++j) p.a[j] = shares_v ? p.a[0] : p.a[j];
  update_packs(how.body, k, p, std::make_index_sequence<kBodyCount>());

  const auto counter = static_cast<std::uint32_t>(place.index);
  const bool noisy = how.stochastic_state;
  store<T>(p.x, tensor.param, tensor.format, place,
           {how.stochastic_param, false, keys.second, counter});
  if (mastered) store<T>(p.x, tensor.master, Format::float32, place, {});
  if (states > 0)
    store<T>(p.a, tensor.state[0], formats[0], place, {noisy, false, keys.first, counter});
  if (states > 1)
    store<T>(p.b, tensor.state[1], formats[1], place, {noisy, true, keys.first, counter});
  if (states > 2)
    store<T>(p.c, tensor.state[2], formats[2], place, {noisy, true, keys.second, counter});
}

/// Blocks stride over the batch's chunks, and threads over a chunk's packs.
template <class T>
TRUESTEP_KERNEL void update_batch(const Arguments& args) {
  if (!is_stepping(args)) return;
  const Coefficients<T> k = prepared_for<T>(args);
  const bool is_noisy = k.stochastic_param || k.stochastic_state;
  for (std::size_t chunk = blockIdx.x; chunk < args.end; chunk += gridDim.x) {
    const Entry& entry = owner_of(args, chunk);
    const Operands& tensor = entry.tensor;
    const std::size_t begin = (chunk - entry.first) * kChunk;
    const std::size_t end = tensor.size - begin < kChunk ? tensor.size : begin + kChunk;
    const NoiseKeys keys =
        is_noisy ? noise_keys(tensor.noise_key, args.prepared->t, begin) : NoiseKeys{};
    for (std::size_t i = begin + threadIdx.x * kGroupSize<T>; i < end;
         i += blockDim.x * kGroupSize<T>) {
      update_place(args, k, tensor, keys, place_at<T>(i, end));
    }
  }
}

TRUESTEP_GLOBAL(update_float32_kernel) { update_batch<float>(args); }

TRUESTEP_GLOBAL(update_float64_kernel) { update_batch<double>(args); }

}  // namespace truestep::fast::cuda
