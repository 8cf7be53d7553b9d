#include "truestep/oracle/trace/chunks.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "truestep/rules/float_environment.h"

namespace truestep::oracle {
namespace {

constexpr std::size_t kSampleSize = 65536;

}  // namespace

Chunks chunks_of(std::size_t tensor, std::size_t size) {
  Chunks chunks;
  for (std::size_t begin = 0; begin < size; begin += kChunkSize)
    chunks.push_back({tensor, begin, std::min(kChunkSize, size - begin)});
  return chunks;
}

Chunks all_chunks(const Trace& trace) {
  Chunks chunks;
  for (std::size_t j = 0; j < trace.tensors.size(); ++j)
    std::ranges::copy(chunks_of(j, trace.tensors[j].size), std::back_inserter(chunks));
  return chunks;
}

std::size_t count_elements(const Chunks& chunks) {
  std::size_t count = 0;
  for (const Chunk& chunk : chunks) count += chunk.size;
  return count;
}

Chunks sample_of(const Chunks& chunks) {
  const std::size_t stride = (count_elements(chunks) + kSampleSize - 1) / kSampleSize;
  Chunks sample;
  for (std::size_t i = stride / 2; i < chunks.size(); i += stride) sample.push_back(chunks[i]);
  return sample;
}

void visit_in_parallel(std::size_t count, int threads,
                       const std::function<std::function<bool(std::size_t)>()>& make_visitor) {
  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
  std::mutex failure_mutex;
#pragma omp parallel num_threads(threads > 0 ? threads : omp_get_max_threads()) if (count > 1)
  try {
    const DefaultFloatEnvironment environment;
    const auto visit = make_visitor();
    for (std::size_t i = next++; i < count; i = next++) {
      if (!visit(i)) next = count;
    }
  } catch (...) {
    next = count;
    const std::scoped_lock lock(failure_mutex);
    failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace truestep::oracle
