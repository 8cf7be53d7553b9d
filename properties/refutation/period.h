#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace truestep::properties {

/// Gradients that repeat: whole numbers with a positive sum, each times `scale`.
struct Period {
  struct Run {
    std::int64_t count = 1, value = 0;
  };

  std::vector<Run> runs;
  double scale = 1;

  [[nodiscard]] std::int64_t length() const;
  [[nodiscard]] std::int64_t sum() const;
  /// The sum of the numbers' magnitudes, where a 0 counts as 1. A smaller problem is a simpler one.
  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] double gradient(const Run& run) const {
    return scale * static_cast<double>(run.value);
  }

  /// Calls visit(g) for each step.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Run& run : runs) {
      for (std::int64_t k = 0; k < run.count; ++k) visit(gradient(run));
    }
  }
};

/// "141, -1 (140 times)"
std::string to_string(const Period& period);

}  // namespace truestep::properties
