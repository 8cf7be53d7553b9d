#pragma once

// Which elements of a tensor share a value.

#include <cstddef>
#include <cstdint>
#include <vector>

namespace truestep::formula {

/// The ways in which a value varies, one bit each. Those of a result are those of its operands.
using Extent = std::uint8_t;
inline constexpr Extent kUniform = 0;  ///< settings, counts and sizes alone decide it
inline constexpr Extent kAlongARow = 1, kAlongAColumn = 2, kByMatrix = 4, kByTensor = 8;
inline constexpr Extent kGlobal = 16;  ///< it is computed from data
inline constexpr Extent kTensor = kGlobal | kByTensor;
inline constexpr Extent kElement = kTensor | kByMatrix | kAlongAColumn | kAlongARow;

/// Whether one number serves a whole tensor.
constexpr bool is_scalar(Extent extent) { return (extent & ~kTensor) == 0; }

/// One axis of a row-major array.
struct Line {
  std::size_t stride = 1;
  std::size_t length = 1;

  /// An element's number in the array that is left when this axis is averaged away.
  [[nodiscard]] std::size_t dropped_from(std::size_t element) const {
    return element / (stride * length) * stride + element % stride;
  }
  [[nodiscard]] std::size_t position_of(std::size_t element) const {
    return element / stride % length;
  }
};

/// What a row runs along. A column runs along the axis before the last, the second largest, or the
/// first.
enum class RowAxes : std::uint8_t { last, largest, all_but_the_first };

/// Where one matrix lies in a tensor.
struct MatrixView {
  std::size_t origin = 0;
  Line along_col, along_row;

  [[nodiscard]] std::size_t rows() const { return along_col.length; }
  [[nodiscard]] std::size_t cols() const { return along_row.length; }
  [[nodiscard]] std::size_t at(std::size_t row, std::size_t col) const {
    return origin + row * along_col.stride + col * along_row.stride;
  }
};

/// A tensor as matrices. A vector is one row, or with `all_but_the_first` one column.
struct Grid {
  explicit Grid(std::vector<std::size_t> given, RowAxes rows = RowAxes::last);

  RowAxes row_axes;
  std::vector<std::size_t> shape;
  std::size_t size = 1;
  std::size_t row_axis, col_axis;  ///< the rank, where there is no such axis
  Line along_row, along_col;
  Line across_rows;  ///< col_axis, once row_axis is gone

  [[nodiscard]] std::vector<std::size_t> shape_of(Extent extent) const;
  [[nodiscard]] std::size_t count(Extent extent) const;
  /// Where the element finds its own among the numbers of such a value.
  [[nodiscard]] std::size_t index(Extent extent, std::size_t element) const;
  /// Whether it is the first of the elements that share that number.
  [[nodiscard]] bool leads(Extent extent, std::size_t element) const;
  [[nodiscard]] std::vector<MatrixView> matrices() const;
};

}  // namespace truestep::formula
