#pragma once

// Labelled sparse rows, as plain data.

#include <cstdint>
#include <optional>
#include <vector>

#include "truestep/rules/number.h"

namespace truestep {

struct Feature {
  std::int64_t column = 0;  ///< from 0
  Number value;
};

struct Example {
  Number label;
  std::vector<Feature> features;
  std::size_t line = 0;  ///< where it stands in the file

  /// About how much memory it takes.
  [[nodiscard]] std::size_t bytes() const {
    std::size_t sum = sizeof(Example) + label.text().size();
    for (const Feature& feature : features) sum += sizeof(Feature) + feature.value.text().size();
    return sum;
  }
};

struct Dataset {
  std::vector<Example> rows;
  std::int64_t columns = 0;
  std::int64_t first_index = 1;  ///< what the file calls column 0
};

/// The labels that stand for +1 and -1. One is missing if all rows are in the other class.
struct Classes {
  std::optional<Number> positive, negative;
};

/// The larger of two labels is +1. Throws InputError for a third label, or for a single one other
/// than 1 or -1. Labels are compared as doubles.
Classes classes_of(const Dataset& data);

}  // namespace truestep
