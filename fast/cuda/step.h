#pragma once

#include <span>

#include "truestep/fast/buffers.h"
#include "truestep/rules/rule.h"

struct CUstream_st;

namespace truestep::fast::cuda {

/// As cpu::step, for arrays in device memory: queues one launch per tensor on `stream`.
/// Only paper.adamix has a CUDA kernel. It has been compiled and emulated, but not run on a GPU.
void step(const Rule& rule, const Settings& settings, std::int64_t t,
          std::span<const Buffers<float>> tensors, CUstream_st* stream = nullptr);
void step(const Rule& rule, const Settings& settings, std::int64_t t,
          std::span<const Buffers<double>> tensors, CUstream_st* stream = nullptr);

}  // namespace truestep::fast::cuda
