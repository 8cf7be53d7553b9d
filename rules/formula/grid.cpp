#include "truestep/rules/formula/grid.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace truestep::formula {
namespace {

Line line_of(const std::vector<std::size_t>& shape, std::size_t axis) {
  if (axis >= shape.size()) return {};
  const auto later = shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1;
  return {std::accumulate(later, shape.end(), std::size_t{1}, std::multiplies()), shape[axis]};
}

}  // namespace

Grid::Grid(std::vector<std::size_t> given, RowAxes rows)
    : row_axes(rows), shape(std::move(given)), row_axis(shape.size()), col_axis(shape.size()) {
  for (const std::size_t length : shape) size *= length;
  if (rows == RowAxes::all_but_the_first) {
    col_axis = 0;
    along_col = line_of(shape, 0);
    along_row = {1, along_col.stride};
    across_rows = {1, along_col.length};
    return;
  }
  std::vector<std::size_t> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  if (rows == RowAxes::largest)
    std::ranges::stable_sort(order, {}, [&](std::size_t axis) { return shape[axis]; });
  if (!shape.empty()) row_axis = order.end()[-1];
  if (shape.size() > 1) col_axis = order.end()[-2];
  along_row = line_of(shape, row_axis);
  along_col = line_of(shape, col_axis);
  across_rows =
      line_of(shape_of(kElement & ~kAlongARow), col_axis > row_axis ? col_axis - 1 : col_axis);
}

std::vector<std::size_t> Grid::shape_of(Extent extent) const {
  std::vector<std::size_t> own;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool is_in_a_row = axis == row_axis || row_axes == RowAxes::all_but_the_first;
    const Extent way = axis == col_axis ? kAlongAColumn : is_in_a_row ? kAlongARow : kByMatrix;
    if ((extent & way) != 0) own.push_back(shape[axis]);
  }
  return own;
}

std::size_t Grid::count(Extent extent) const {
  if (extent == kElement) return size;
  const std::vector<std::size_t> own = shape_of(extent);
  return std::accumulate(own.begin(), own.end(), std::size_t{1}, std::multiplies());
}

std::size_t Grid::index(Extent extent, std::size_t element) const {
  if (is_scalar(extent)) return 0;
  const bool by_column = (extent & kAlongARow) != 0;
  const bool by_row = (extent & kAlongAColumn) != 0;
  if (by_column) return by_row ? element : along_col.dropped_from(element);
  const std::size_t row = along_row.dropped_from(element);
  return by_row ? row : across_rows.dropped_from(row);
}

std::vector<MatrixView> Grid::matrices() const {
  std::vector<MatrixView> all;
  for (std::size_t element = 0, count = 0; count < size; ++element) {
    if (!leads(kTensor | kByMatrix, element)) continue;
    all.push_back({element, along_col, along_row});
    count += along_col.length * along_row.length;
  }
  return all;
}

bool Grid::leads(Extent extent, std::size_t element) const {
  if (is_scalar(extent)) return element == 0;
  return ((extent & kAlongARow) != 0 || along_row.position_of(element) == 0) &&
         ((extent & kAlongAColumn) != 0 || along_col.position_of(element) == 0);
}

}  // namespace truestep::formula
