// A loop that only moves a step's bytes: it reads the gradient, and reads and writes the parameter
// and its state. It is built for this machine's best instructions.

#include <omp.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "truestep/fast/truestep_kernels.h"

namespace {

template <class Param, class State>
void move_part(const truestep_buffers& b, std::size_t begin, std::size_t end, Param zero) {
  const auto* __restrict const grad = static_cast<const Param*>(b.grad.data);
  auto* __restrict const param = static_cast<Param*>(b.param.data);
  auto* __restrict const first = static_cast<State*>(b.m.data != nullptr ? b.m.data : b.v.data);
  auto* __restrict const second = static_cast<State*>(b.m.data != nullptr ? b.v.data : nullptr);
  const bool has_second = second != nullptr;
#pragma omp simd
  for (std::size_t i = begin; i < end; ++i) {
    const Param nothing = grad[i] & zero;
    param[i] ^= nothing;
    first[i] ^= nothing;
    if (has_second) second[i] ^= nothing;
  }
}

void move_part(const truestep_buffers& b, std::size_t begin, std::size_t end, unsigned zero) {
  const truestep_buffer& state = b.m.data != nullptr ? b.m : b.v;
  if (b.param.dtype != TRUESTEP_FLOAT32) {
    move_part<std::uint16_t, std::uint16_t>(b, begin, end, zero);
  } else if (state.dtype != TRUESTEP_FLOAT32) {
    move_part<std::uint32_t, std::uint16_t>(b, begin, end, zero);
  } else {
    move_part<std::uint32_t, std::uint32_t>(b, begin, end, zero);
  }
}

}  // namespace

/// Each tensor has m, v or both. The compiler cannot see that `zero` changes nothing.
extern "C" void move_bytes(const truestep_buffers* tensors, std::size_t count, unsigned zero) {
  std::size_t total = 0;
  for (const truestep_buffers& b : std::span(tensors, count)) total += b.param.size;
#pragma omp parallel
  {
    const std::size_t first = total * omp_get_thread_num() / omp_get_num_threads();
    const std::size_t last = total * (omp_get_thread_num() + 1) / omp_get_num_threads();
    std::size_t before = 0;
    for (const truestep_buffers& b : std::span(tensors, count)) {
      const std::size_t after = before + b.param.size;
      if (first < after && before < last)
        move_part(b, std::max(first, before) - before, std::min(last, after) - before, zero);
      before = after;
    }
  }
}
