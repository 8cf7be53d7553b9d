#pragma once

// The shapes and the initial values of an optimizer's state.

#include <cstddef>
#include <optional>
#include <vector>

#include "truestep/rules/rule.h"

namespace truestep {

/// One axis of a row-major array.
struct Line {
  std::size_t stride = 1;
  std::size_t length = 1;

  /// An element's number in the array that is left when this axis is averaged away.
  [[nodiscard]] std::size_t dropped_from(std::size_t element) const {
    return element / (stride * length) * stride + element % stride;
  }
};

/// How Adafactor splits a tensor's squared gradients.
struct FactoredAxes {
  std::size_t row_axis = 0, col_axis = 0;  ///< the axes that `row` and `col` average away
  Line along_row, along_col;               ///< the same, in the tensor
  Line across_rows;                        ///< col_axis, in `row`
};

/// Nothing if the rule keeps a whole v for a tensor of this shape.
std::optional<FactoredAxes> factors_of(const Rule& rule, const std::vector<std::size_t>& shape);

/// Nothing if a rule with these axes has no such state for a tensor of this shape.
std::optional<std::vector<std::size_t>> state_shape(const Rule& rule, const Axes& axes, Slot slot,
                                                    std::vector<std::size_t> shape);

/// Whether the new parameter depends on this state, at the rule's settings.
bool affects_the_step(const Rule& rule, Slot slot);

/// The state's value before step 1.
Number initial_value(const Axes& axes, const Settings& settings, Slot slot);

/// Adafactor's eps. Where it is a floor, 0 stands for the spacing of the format's numbers at 1.
Number factored_eps(const Axes& axes, const Settings& settings, Format format);

}  // namespace truestep
