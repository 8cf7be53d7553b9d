#include "truestep/oracle/trace/layout.h"

#include <algorithm>
#include <numeric>

namespace truestep::oracle {

std::vector<std::size_t> strides_of(Layout layout, const io::Shape& shape) {
  std::vector<std::size_t> fastest_first(shape.size());
  std::iota(fastest_first.rbegin(), fastest_first.rend(), 0);
  if (layout == Layout::transposed) std::ranges::reverse(fastest_first);
  if (layout == Layout::channels_last && shape.size() > 2) {
    std::rotate(fastest_first.begin(), fastest_first.end() - 2, fastest_first.end() - 1);
  }
  const bool sliced = layout == Layout::sliced;
  std::vector<std::size_t> strides(shape.size());
  std::size_t stride = sliced ? 2 : 1;
  for (const std::size_t axis : fastest_first) {
    strides[axis] = stride;
    stride *= shape[axis] + (sliced ? 1 : 0);
  }
  return strides;
}

std::vector<std::size_t> offsets_of(Layout layout, const io::Shape& shape) {
  const std::vector<std::size_t> strides = strides_of(layout, shape);
  std::vector<std::size_t> offsets(io::count_elements(shape));
  for (std::size_t element = 0; element < offsets.size(); ++element) {
    for (std::size_t axis = shape.size(), rest = element; axis-- > 0; rest /= shape[axis]) {
      offsets[element] += rest % shape[axis] * strides[axis];
    }
  }
  return offsets;
}

}  // namespace truestep::oracle
