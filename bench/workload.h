#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "truestep/fast/buffers.h"
#include "truestep/rules/rule.h"

namespace truestep::bench {

const Rule& adamw();

/// One float32 tensor in the middle of training: weights near 0.02, gradients near 0.001.
struct Workload {
  explicit Workload(std::size_t size);

  std::vector<float> param, grad, m, v;

  fast::Buffers buffers();
  void draw_gradients();

 private:
  void fill(std::vector<float>& values, float scale);
  std::uint64_t random_ = 1;
};

struct NamedSize {
  std::string name;
  std::vector<std::size_t> shape;
};

/// Runs our AdamW kernel on these tensors and saves the trace, with its state hidden.
void write_trace(const std::filesystem::path& path, const std::vector<NamedSize>& tensors,
                 std::size_t steps);

}  // namespace truestep::bench
