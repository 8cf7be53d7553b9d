#pragma once

#include <functional>
#include <span>
#include <vector>

#include "truestep/oracle/trace/trace.h"

namespace truestep::oracle {

/// Neighbouring elements of one tensor. A chunk is followed through all steps before the next is
/// begun, so hidden state is only ever held for one chunk per thread.
struct Chunk {
  std::size_t tensor = 0;
  std::size_t begin = 0;
  std::size_t size = 0;
};
using Chunks = std::vector<Chunk>;

inline constexpr std::size_t kChunkSize = 4096;  // its working arrays stay in the L2 cache
static_assert(kChunkSize % Codec::kLargestBlock == 0);

Chunks chunks_of(std::size_t tensor, std::size_t size);
Chunks all_chunks(const Trace& trace);

/// Evenly spread chunks with some tens of thousands of elements; all of them if there are no more.
Chunks sample_of(const Chunks& chunks);

std::size_t count_elements(const Chunks& chunks);

/// Calls visit(i) for i below `count`, in parallel and in the default floating-point environment,
/// until one call returns false. Each thread gets its own visitor from `make_visitor`.
/// Rethrows an exception from any of them.
void visit_in_parallel(std::size_t count, int threads,
                       const std::function<std::function<bool(std::size_t)>()>& make_visitor);

}  // namespace truestep::oracle
