#pragma once

// The update phase, written once. A kernel of one form is this code with the form as a constant.
// The two others read the form from their argument, and all of their threads take the same
// branches.

#include <utility>

#include "truestep/fast/cuda/batch.cuh"
#include "truestep/fast/cuda/packs.cuh"
#include "truestep/fast/master.h"

namespace truestep::fast::cuda {

template <class T, unsigned N>
struct Packs {
  Pack<T, N> grad, x, a, b, c;
};

template <Body kBody, class T, unsigned N>
TRUESTEP_KERNEL void update_if_chosen(Body body, const Coefficients<T>& k, Packs<T, N>& p) {
  if (body != kBody) return;
  TRUESTEP_UNROLL
  for (unsigned j = 0; j < N; ++j)
    update<kBody>(DeviceOps<T>{}, k, p.grad[j], p.x[j], p.a[j], p.b[j], p.c[j]);
}

template <class T, unsigned N, std::size_t... kBodies>
TRUESTEP_KERNEL void update_packs(Body body, const Coefficients<T>& k, Packs<T, N>& p,
                                  std::index_sequence<kBodies...> /*each*/) {
  (update_if_chosen<static_cast<Body>(kBodies)>(body, k, p), ...);
}

/// An element whose parameter was edited takes it as its master.
template <unsigned N>
TRUESTEP_KERNEL void take_up_edits(const Form& form, const Words<float, N>& stored,
                                   Pack<float, N>& master) {
  const DeviceOps<float> o;
  const auto halves = narrowed<N>(master, form.param, false, {});
  Words<float, N> bits{};
  TRUESTEP_UNROLL
  for (unsigned j = 0; j < halves.size(); ++j) bits[j] = halves[j];
  const auto nearest = decoded<float, N>(bits, form.param);
  const auto param = decoded<float, N>(stored, form.param);
  TRUESTEP_UNROLL
  for (unsigned j = 0; j < N; ++j) {
    const bool is_high = j % 2 == 1;
    const bool is_kept = is_a_store_of(master[j], nearest[j], half_of(o, bits[j / 2], is_high),
                                       half_of(o, stored[j / 2], is_high), form.stochastic_param);
    master[j] = is_kept ? master[j] : param[j];
  }
}

/// Steps the N elements from i on.
template <class T, unsigned N, class Bodies>
TRUESTEP_KERNEL void update_elements(const Form& form, const Coefficients<T>& k,
                                     const Operands& tensor, std::uint64_t key, std::size_t i) {
  const bool mastered = sizeof(T) == sizeof(float) && form.has_master;
  const Format x_format = mastered ? Format::float32 : form.param;
  const auto fetch_state = [&](std::size_t s) {
    return s < form.state_arrays ? fetch<T, N>(tensor.state[s], form.state[s], i) : Words<T, N>{};
  };
  const auto grad = fetch<T, N>(tensor.grad, form.param, i);
  const auto x = fetch<T, N>(mastered ? tensor.master : tensor.param, x_format, i);
  const auto stored = mastered ? fetch<T, N>(tensor.param, form.param, i) : Words<T, N>{};
  const auto a = fetch_state(0), b = fetch_state(1), c = fetch_state(2);

  Packs<T, N> p{decoded<T, N>(grad, form.param), decoded<T, N>(x, x_format),
                decoded<T, N>(a, form.state[0]), decoded<T, N>(b, form.state[1]),
                decoded<T, N>(c, form.state[2])};
  if constexpr (sizeof(T) == sizeof(float)) {
    if (mastered) take_up_edits<N>(form, stored, p.x);
  }
  if (form.body == Body::adagrad_scalar) {
    const T v = load<T, 1>(tensor.state[0], form.state[0], 0)[0];
    TRUESTEP_UNROLL
    for (unsigned j = 0; j < N; ++j) p.a[j] = v;
  }
  update_packs(form.body, k, p, Bodies());

  const auto store_state = [&](std::size_t s, const Pack<T, N>& pack) {
    if (s >= form.state_arrays) return;
    store<T, N>(pack, tensor.state[s], form.state[s], i, form.stochastic_state,
                state_noise(key, i, s));
  };
  store<T, N>(p.x, tensor.param, form.param, i, form.stochastic_param, param_noise(key, i));
  if (mastered) store<T, N>(p.x, tensor.master, Format::float32, i);
  store_state(0, p.a), store_state(1, p.b), store_state(2, p.c);
}

/// Blocks stride over the batch's chunks, and threads over a chunk's packs of N. What is left of a
/// chunk, or all of a misaligned one, is stepped an element at a time.
template <class T, unsigned N, class Bodies = std::make_index_sequence<kBodyCount>>
TRUESTEP_KERNEL void update_batch(const Arguments& args, const Form& form) {
  for (std::size_t chunk = blockIdx.x; chunk < args.end; chunk += gridDim.x) {
    const unsigned owner = owner_of(args, chunk);
    const Entry& entry = args.entries[owner];
    const Operands& tensor = entry.tensor;
    const Prepared& prepared = prepared_for(args, owner);
    Coefficients<T> k = coefficients_in<T>(prepared);
    k.boxed = form.boxed;
    const std::int64_t t = prepared.t;
    if (prepared.outcome != Outcome::stepped) continue;

    const std::size_t begin = (chunk - entry.first) * kChunk;
    const unsigned size = tensor.size - begin < kChunk ? tensor.size - begin : kChunk;
    const unsigned packed = entry.is_aligned ? size - size % N : 0;
    const std::uint64_t key = noise_key(tensor.noise_key, t, begin);
    TRUESTEP_DO_NOT_UNROLL
    for (unsigned i = threadIdx.x * N; i < packed; i += blockDim.x * N)
      update_elements<T, N, Bodies>(form, k, tensor, key, begin + i);
    TRUESTEP_DO_NOT_UNROLL
    for (unsigned i = packed + threadIdx.x; i < size; i += blockDim.x)
      update_elements<T, 1, Bodies>(form, k, tensor, key, begin + i);
  }
}

TRUESTEP_GLOBAL(update_float32_kernel, 3) { update_batch<float, 4>(args, args.form); }

TRUESTEP_GLOBAL(update_float64_kernel, 2) { update_batch<double, 2>(args, args.form); }

/// A pack is 16 bytes of the widest array, so that each access of a warp is contiguous.
template <std::size_t kNumber>
TRUESTEP_GLOBAL(update_form_kernel, 4) {
  constexpr Form form = kCompiledForms[kNumber];
  constexpr bool is_all_narrow =
      is_narrow(form.param) && is_narrow(form.state[0]) && !form.has_master;
  using Bodies = std::index_sequence<static_cast<std::size_t>(form.body)>;
  update_batch<float, is_all_narrow ? 8 : 4, Bodies>(args, form);
}

}  // namespace truestep::fast::cuda
