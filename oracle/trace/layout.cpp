#include "truestep/oracle/trace/layout.h"

#include <algorithm>
#include <numeric>

namespace truestep::oracle {
namespace {

class Reordered : public io::Bytes {
 public:
  Reordered(io::Array rows, Layout layout)
      : rows_(std::move(rows)),
        shape_(rows_.shape().begin() + 1, rows_.shape().end()),
        strides_(strides_of(layout, shape_)),
        width_(io::count_elements(shape_)) {}

  [[nodiscard]] std::uint64_t size() const override { return rows_.bytes().size(); }

  void read(std::uint64_t offset, std::span<std::byte> into) const override {
    const std::size_t bytes = rows_.type().bytes;
    for (std::size_t done = 0; done < into.size(); done += bytes) {
      const std::size_t place = (offset + done) / bytes;
      std::size_t element = place / width_;
      for (std::size_t axis = 0; axis < shape_.size(); ++axis)
        element = element * shape_[axis] + place % width_ / strides_[axis] % shape_[axis];
      rows_.bytes().read(element * bytes, into.subspan(done, bytes));
    }
  }

 private:
  io::Array rows_;
  io::Shape shape_;
  std::vector<std::size_t> strides_;
  std::size_t width_;
};

}  // namespace

io::Array in_memory_order(const io::Array& rows, Layout layout) {
  return {rows.shape(), rows.type(), std::make_shared<const Reordered>(rows, layout)};
}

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
