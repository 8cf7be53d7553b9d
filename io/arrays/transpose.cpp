#include "truestep/io/arrays/transpose.h"

#include <algorithm>
#include <numeric>

namespace truestep::io {
namespace {

using Axes = std::vector<std::size_t>;  // fastest first

constexpr std::size_t kShortestRun = 512;

/// Steps `index` through the box of these sizes along `axes`. False once it has come round.
bool advance(Shape& index, const Shape& sizes, std::span<const std::size_t> axes) {
  return std::ranges::any_of(axes, [&](std::size_t axis) {
    index[axis] = (index[axis] + 1) % sizes[axis];
    return index[axis] != 0;
  });
}

std::size_t offset_of(const Shape& index, const Shape& sizes, const Axes& axes) {
  std::size_t offset = 0;
  for (std::size_t k = axes.size(); k-- > 0;) offset = offset * sizes[axes[k]] + index[axes[k]];
  return offset;
}

/// Makes the tile long enough along the fastest axes to be read or written in long runs.
void lengthen(Shape& tile, const Shape& shape, const Axes& axes) {
  std::size_t run = 1;
  for (const std::size_t axis : axes) {
    tile[axis] = std::max(tile[axis], std::min(shape[axis], (kShortestRun + run - 1) / run));
    run *= tile[axis];
    if (run >= kShortestRun) return;
  }
}

struct Tile {
  const Shape& shape;
  Shape corner, sizes;

  /// Calls visit(offset in the array, offset in the tile, length) for each run of neighbours.
  template <class Visit>
  void for_each_run(const Axes& axes, const Visit& visit) const {
    std::size_t joined = 1;
    std::size_t length = sizes[axes[0]];
    for (; joined < axes.size() && sizes[axes[joined - 1]] == shape[axes[joined - 1]]; ++joined) {
      length *= sizes[axes[joined]];
    }
    const std::size_t first = offset_of(corner, shape, axes);
    Shape index(shape.size());
    do {
      visit(first + offset_of(index, shape, axes), offset_of(index, sizes, axes), length);
    } while (advance(index, sizes, std::span(axes).subspan(joined)));
  }
};

}  // namespace

Array to_row_major(const Array& column_major, ScratchFile& scratch) {
  Shape shape = column_major.shape();
  std::erase(shape, 1);
  if (shape.size() < 2 || column_major.size() == 0) return column_major;
  Axes fortran(shape.size());
  std::iota(fortran.begin(), fortran.end(), 0);
  const Axes c(fortran.rbegin(), fortran.rend());
  Shape full(shape.size(), 1);
  lengthen(full, shape, fortran);
  lengthen(full, shape, c);
  Shape counts;
  for (const std::size_t axis : fortran) counts.push_back((shape[axis] - 1) / full[axis] + 1);

  const std::size_t width = column_major.type().bytes;
  const std::uint64_t start = scratch.size();
  std::vector<std::byte> from(count_elements(full) * width);
  std::vector<std::byte> to(from.size());
  Shape which(shape.size());
  do {
    Tile tile{shape};
    for (const std::size_t axis : fortran) {
      tile.corner.push_back(which[axis] * full[axis]);
      tile.sizes.push_back(std::min(full[axis], shape[axis] - tile.corner[axis]));
    }
    tile.for_each_run(fortran, [&](std::size_t outer, std::size_t inner, std::size_t length) {
      column_major.bytes().read(outer * width, {&from[inner * width], length * width});
    });
    Shape index(shape.size());
    std::size_t target = 0;
    do {
      std::copy_n(&from[offset_of(index, tile.sizes, fortran) * width], width,
                  &to[target++ * width]);
    } while (advance(index, tile.sizes, c));
    tile.for_each_run(c, [&](std::size_t outer, std::size_t inner, std::size_t length) {
      scratch.write(start + outer * width, {&to[inner * width], length * width});
    });
  } while (advance(which, counts, c));
  return {column_major.shape(), column_major.type(),
          slice(scratch.contents(), start, column_major.bytes().size())};
}

}  // namespace truestep::io
