#include "truestep/fast/host_array.h"

#include "truestep/fast/scalar.h"

namespace truestep::fast {

HostArray::HostArray(const std::vector<double>& values, Format format, bool misaligned)
    : format_(format),
      size_(values.size()),
      offset_(misaligned && size_ > 0 ? info(format).bytes : 0),
      bytes_(offset_ + size_ * info(format).bytes) {
  assign(values);
}

void HostArray::assign(const std::vector<double>& values) {
  for (std::size_t i = 0; i < size_; ++i) set(i, values.at(i));
}

void HostArray::set(std::size_t i, double value) {
  scalar::write(round_to(format_, value), bytes_.data() + offset_, format_, i);
}

std::vector<double> HostArray::values() const {
  std::vector<double> values(size_);
  for (std::size_t i = 0; i < size_; ++i)
    values[i] = scalar::read(bytes_.data() + offset_, format_, i);
  return values;
}

Array HostArray::array() { return {bytes_.data() + offset_, size_, format_}; }

ConstArray HostArray::const_array() const { return {bytes_.data() + offset_, size_, format_}; }

}  // namespace truestep::fast
