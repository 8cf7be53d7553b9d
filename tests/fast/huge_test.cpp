#include "fast/huge.h"

#include <unistd.h>

#include "truestep/fast/cpu/step.h"
#include "truestep/fast/cuda/emulated.h"

namespace truestep::testing {
namespace {

/// Makes every window of the array but those with a chunk to look at a view of the same memory.
void fold_away(const Mapping& array) {
  constexpr std::size_t window = std::size_t{1} << 22;
  const int shared = memfd_create("window", 0);
  ASSERT_EQ(ftruncate(shared, 2 * window), 0);
  std::set<std::size_t> kept;
  for (const std::size_t chunk : HugeTensor::chunks())
    kept.insert(HugeTensor::begin(chunk) / window);
  for (std::size_t k = 0; k < kHuge / window; ++k) {
    if (kept.contains(k)) continue;
    ASSERT_NE(mmap(array.halves() + k * window, 2 * window, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_FIXED | MAP_POPULATE, shared, 0),
              MAP_FAILED);
  }
  close(shared);
}

// Where the windows meet, the parameter and the gradient are zero, and stay so.
TEST(Huge, TheCpuStepsEveryElementWithNoiseOfItsOwn) {
  const HugeTensor huge;
  fold_away(huge.param);
  fold_away(huge.grad);
  fast::cpu::Stepper(HugeTensor::rule(), 0, {.threads = 3}).step(std::array{huge.buffers()}, {});
  huge.expect_one_step();
}

TEST(Huge, TheEmulatedCudaKernelDoesToo) {
  const HugeTensor huge;
  std::vector<std::byte> workspace(sizeof(fast::cuda::Prepared));
  step_some_blocks(huge, workspace, [](auto kernel, auto grid, unsigned block, auto& arguments) {
    for (unsigned thread = 0; thread < grid.threads; ++thread)
      fast::cuda::emulate_thread(kernel, grid, block, thread, arguments);
  });
  huge.expect_one_step();
}

}  // namespace
}  // namespace truestep::testing
