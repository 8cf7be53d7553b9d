#pragma once

// A tensor of more than 2^32 elements, of which a test touches only a few pages.

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <set>

#include "fast/held.h"
#include "truestep/fast/cuda/step.h"
#include "truestep/fast/scalar.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {

inline constexpr std::size_t kHuge = (std::size_t{1} << 32) + fast::cuda::kChunk + 37;

class Mapping {
 public:
  explicit Mapping(std::size_t bytes)
      : bytes_(bytes),
        data_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (data_ == MAP_FAILED) throw std::runtime_error("there is not enough address space");
  }
  ~Mapping() { munmap(data_, bytes_); }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  [[nodiscard]] std::uint16_t* halves() const { return static_cast<std::uint16_t*>(data_); }

 private:
  std::size_t bytes_;
  void* data_;
};

/// SGD on bfloat16, where every store that the test looks at is a tie that noise must break.
struct HugeTensor {
  static Rule rule() { return parse_rule("paper.sgd lr=0.001953125 rounding=stochastic"); }

  /// The first chunk, those on both sides of 2^31 and of 2^32, and the last.
  static std::vector<std::size_t> chunks() {
    constexpr std::size_t middle = (std::size_t{1} << 31) / fast::cuda::kChunk;
    return {0, middle - 1, middle, 2 * middle - 1, 2 * middle, 2 * middle + 1};
  }
  static std::size_t begin(std::size_t chunk) { return chunk * fast::cuda::kChunk; }
  static std::size_t end(std::size_t chunk) { return std::min(begin(chunk + 1), kHuge); }

  HugeTensor() {
    for (const std::size_t chunk : chunks()) {
      for (const Mapping* array : {&param, &grad})
        std::fill(array->halves() + begin(chunk), array->halves() + end(chunk), kOne);
    }
  }

  [[nodiscard]] fast::Buffers buffers() const {
    return {.param = {param.halves(), kHuge, Format::bfloat16},
            .grad = {grad.halves(), kHuge, Format::bfloat16},
            .id = 1};
  }

  /// 1 - 2^-9 goes up to 1 if the top bit of its noise is set.
  void expect_one_step() const {
    for (const std::size_t chunk : chunks()) {
      for (std::size_t i = begin(chunk); i < end(chunk); ++i) {
        const std::uint32_t noise = fast::scalar::noise_of_element(
            fast::WordOps{}, fast::param_noise(fast::noise_key(fast::tensor_key(0, 1), 1, i), i));
        ASSERT_EQ(param.halves()[i], kOne - ((noise & 0x8000) != 0 ? 0 : 1)) << "element " << i;
      }
    }
    const std::uint16_t* const first = param.halves();
    EXPECT_FALSE(std::equal(first, first + end(0), first + (std::size_t{1} << 32)));
  }

  static constexpr std::uint16_t kOne = 0x3f80;
  Mapping param{2 * kHuge}, grad{2 * kHuge};
};

/// Steps a HugeTensor, running only the blocks that hold its chunks.
/// run_block(kernel, grid, block, arguments) runs one of them.
template <class RunBlock>
void step_some_blocks(const HugeTensor& huge, std::span<std::byte> workspace, RunBlock run_block) {
  using namespace fast::cuda;
  Stepper stepper(HugeTensor::rule(), 0, [&](Kernel kernel, Grid grid, auto& arguments, auto*) {
    std::set<unsigned> blocks;
    for (const std::size_t chunk : HugeTensor::chunks()) blocks.insert(chunk % grid.blocks);
    for (const unsigned block : blocks) run_block(kernel, grid, block, arguments);
  });
  stepper.step(std::array{huge.buffers()}, {}, {nullptr, workspace.data(), workspace.size()});
}

}  // namespace truestep::testing
