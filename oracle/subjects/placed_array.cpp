#include "truestep/oracle/subjects/placed_array.h"

#include <algorithm>
#include <cstring>

#include "truestep/oracle/trace/layout.h"

namespace truestep::oracle {
namespace {

// Wide enough for a kernel that runs on to a whole block of 4,096 floats. The pattern is an
// ordinary number in every format, since a step would leave a NaN as it is.
constexpr std::size_t kGuardBytes = 16384;
constexpr std::size_t kAlignment = 64;
constexpr std::byte kGuard{0x3b};

bool is_guard(const std::byte* from, std::size_t bytes) {
  return bytes == 0 || (*from == kGuard && std::memcmp(from, from + 1, bytes - 1) == 0);
}

/// A third of the values at each end, and a third around element 2^31 or 2^22.
void spread_out(Layout layout, std::vector<std::size_t>& offsets) {
  const std::size_t boundary = std::size_t{1} << (layout == Layout::huge ? 31 : 22);
  const std::size_t count = offsets.size();
  for (std::size_t& offset : offsets) {
    const std::size_t third = 3 * offset / count;
    offset += third == 0 ? 0 : third == 1 ? boundary - count / 2 : boundary + 4096 - count;
  }
}

}  // namespace

PlacedArray::PlacedArray(io::Shape shape, Format format, Layout layout)
    : shape_(std::move(shape)),
      format_(format),
      layout_(layout),
      width_(info(format).bytes),
      offsets_(offsets_of(layout, shape_)) {
  const std::vector<std::size_t> strides = strides_of(layout, shape_);
  strides_.assign(strides.begin(), strides.end());
  if (is_padded(layout)) spread_out(layout, offsets_);
  span_ = offsets_.empty() ? 0 : offsets_.back() + 1;
  // calloc leaves the pages of a huge array untouched until the subject writes them.
  memory_.reset(std::calloc(span_ * width_ + 2 * (kGuardBytes + kAlignment), 1));
  if (!memory_) throw Unsupported("there is not enough memory");
  const std::size_t padding =
      kAlignment - reinterpret_cast<std::uintptr_t>(memory_.get()) % kAlignment;
  data_ = static_cast<std::byte*>(memory_.get()) + padding + kGuardBytes +
          (layout == Layout::misaligned ? width_ : 0);
  std::fill(data_ - kGuardBytes, is_padded(layout) ? data_ : element(span_), kGuard);
  std::fill_n(element(span_), kGuardBytes, kGuard);
}

void PlacedArray::write(std::span<const double> values) {
  std::vector<std::byte> packed(offsets_.size() * width_);
  if (!packed.empty()) io::Array::of(shape_, format_, values).bytes().read(0, packed);
  for (std::size_t i = 0; i < offsets_.size(); ++i)
    std::memcpy(element(offsets_[i]), &packed[i * width_], width_);
}

Tensor PlacedArray::read() const {
  std::vector<std::byte> packed(offsets_.size() * width_);
  for (std::size_t i = 0; i < offsets_.size(); ++i)
    std::memcpy(&packed[i * width_], element(offsets_[i]), width_);
  return {
      shape_,
      io::Array(shape_, io::ElementType::of(format_), io::in_memory(std::move(packed))).values()};
}

bool PlacedArray::has_its_guards() const {
  for (std::size_t i = 1; layout_ == Layout::sliced && i < offsets_.size(); ++i) {
    if (!is_guard(element(offsets_[i - 1] + 1), (offsets_[i] - offsets_[i - 1] - 1) * width_))
      return false;
  }
  return is_guard(data_ - kGuardBytes, kGuardBytes) && is_guard(element(span_), kGuardBytes);
}

std::span<std::byte> PlacedArray::with_guards() const {
  return {data_ - kGuardBytes, element(span_) + kGuardBytes};
}

io::Shape PlacedArray::told_shape() const { return is_padded(layout_) ? io::Shape{span_} : shape_; }

truestep_array PlacedArray::view() const {
  return {data_, strides_.data(), 1 << static_cast<int>(format_)};
}

}  // namespace truestep::oracle
