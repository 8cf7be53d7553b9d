#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "truestep/fast/body.h"
#include "truestep/rules/format.h"

namespace truestep::fast {

/// A tensor that has been checked, as the loops take it. Plain data, which a device can read.
struct Operands {
  std::size_t size = 0;
  void* param = nullptr;
  const void* grad = nullptr;
  float* master = nullptr;
  std::array<void*, kMostStates> state{};  ///< in the order of states_of(body)
  std::uint64_t noise_key = 0;
  double* steps_taken = nullptr;
  Format format = Format::float32;  ///< of the parameter and the gradient
  std::array<Format, kMostStates> state_format{};
};

}  // namespace truestep::fast
