// Each kernel on a real device, beside one that only moves the same bytes. They take turns, and the
// medians are reported.

#include <algorithm>
#include <cstdio>
#include <vector>

#include "fast/device_memory.h"
#include "truestep/fast/cuda/step.h"
#include "truestep/rules/rule_string.h"

namespace truestep::bench {
namespace {

using testing::require;

constexpr int kRounds = 21;
constexpr std::size_t kLarge = std::size_t{32} << 20;

struct Case {
  const char* rule;
  Format format;
  std::size_t tensors, size;
};

/// Reads every word, and writes those from `first_written` on. `zero` changes nothing.
__global__ void move_bytes(uint4* words, std::size_t count, std::size_t first_written,
                           unsigned zero) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  uint4 word = words[i];
  const bool is_never_true = ((word.x | word.y | word.z | word.w) & zero) != 0;
  word = {word.x ^ zero, word.y ^ zero, word.z ^ zero, word.w ^ zero};
  if (i >= first_written || is_never_true) words[i] = word;
}

template <class Work>
float milliseconds(const Work& work) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  work();
  require(cudaEventRecord(start));
  work();
  require(cudaEventRecord(stop));
  require(cudaEventSynchronize(stop));
  require(cudaGetLastError());
  float elapsed = 0;
  require(cudaEventElapsedTime(&elapsed, start, stop));
  require(cudaEventDestroy(start));
  require(cudaEventDestroy(stop));
  return elapsed;
}

float median(std::vector<float> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

void measure(const Case& c) {
  fast::cuda::Stepper stepper(parse_rule(c.rule));
  const std::size_t elements = c.tensors * c.size;
  const std::size_t grad_bytes = elements * info(c.format).bytes;
  std::size_t bytes = 2 * grad_bytes;
  for (const Slot slot : kElementSlots) {
    if (const auto format = stepper.state_format(slot, c.format))
      bytes += elements * info(*format).bytes;
  }
  const testing::DeviceBytes memory = testing::zeroed_on_device(bytes);
  require(cudaMemset(memory.get(), 0x3b, bytes));  // an ordinary number in every format

  std::byte* next = memory.get();
  const auto take = [&](Format format) {
    const fast::Array array{next, c.size, format};
    next += c.size * info(format).bytes;
    return array;
  };
  std::vector<fast::Buffers> tensors(c.tensors);
  for (fast::Buffers& b : tensors) b.grad = {take(c.format).data, c.size, c.format};
  for (fast::Buffers& b : tensors) {
    b.param = take(c.format);
    for (const Slot slot : kElementSlots) {
      if (const auto format = stepper.state_format(slot, c.format)) b.state(slot) = take(*format);
    }
  }
  const std::size_t workspace_bytes = stepper.workspace_bytes(tensors);
  const testing::DeviceBytes workspace = testing::zeroed_on_device(workspace_bytes);

  std::vector<float> times, ratios;
  std::int64_t t = 0;
  for (int round = 0; round < kRounds; ++round) {
    const float moving = milliseconds([&] {
      move_bytes<<<static_cast<unsigned>(bytes / 16 / 256 + 1), 256>>>(
          reinterpret_cast<uint4*>(memory.get()), bytes / 16, grad_bytes / 16, 0);
    });
    times.push_back(milliseconds([&] {
      stepper.step(tensors, {++t}, {nullptr, workspace.get(), workspace_bytes});
    }));
    ratios.push_back(moving / times.back());
  }
  std::printf("| %s | %s | %zu x %zu | %.1f | %.0f%% |\n", c.rule, to_string(c.format).c_str(),
              c.tensors, c.size, 1000 * median(times), 100 * median(ratios));
}

}  // namespace
}  // namespace truestep::bench

int main() try {
  using namespace truestep;
  using bench::kLarge;
  if (!testing::has_a_device()) return 0;
  std::puts("| Rule | Parameters | Tensors | Microseconds | Of the copy kernel's speed |");
  std::puts("|---|---|---|---|---|");
  for (const bench::Case& c :
       {bench::Case{"torch.adamw", Format::float32, 1, kLarge},
        {"torch.adamw", Format::float32, 400, 1024},
        {"torch.adamw state=bfloat16 rounding=stochastic", Format::float32, 1, kLarge},
        {"paper.adamix lr=1e-3 state=bfloat16 rounding=stochastic", Format::float32, 1, kLarge},
        {"torch.adamw", Format::bfloat16, 1, kLarge},
        {"torch.adamw rounding=stochastic", Format::bfloat16, 1, kLarge},
        {"torch.rmsprop", Format::float32, 1, kLarge},
        {"keras.lion", Format::float32, 1, kLarge}}) {
    bench::measure(c);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
