#pragma once

#include <cstdint>
#include <vector>

#include "truestep/rules/number.h"

namespace truestep {

/// One gradient for each step.
struct GradientList {
  static constexpr std::int64_t kMostNumbers = 4'000'000;

  std::int64_t dimension = 1;
  std::vector<Number> numbers;  ///< step by step

  [[nodiscard]] std::int64_t steps() const {
    return dimension < 1 ? 0 : std::ssize(numbers) / dimension;
  }
};

}  // namespace truestep
