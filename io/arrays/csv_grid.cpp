#include "truestep/io/arrays/csv_grid.h"

#include <algorithm>

#include "truestep/rules/error.h"

namespace truestep::io {

void Labels::add(double label) {
  if (!values_.empty() && values_.back() == label) return;
  values_.push_back(label);
  if (values_.size() > 2 * sorted_ + 1024) sort();
}

void Labels::sort() {
  std::ranges::sort(values_);
  values_.erase(std::unique(values_.begin(), values_.end()), values_.end());
  sorted_ = values_.size();
}

std::size_t Labels::place_of(double label) const {
  const auto found = std::ranges::lower_bound(values_, label);
  if (found == values_.end() || *found != label) {
    throw InputError("the file changed while it was being read");
  }
  return found - values_.begin();
}

void ScatteredArray::set(std::size_t element, double value) {
  if (element != first_ + run_.size() || run_.size() == 4096) {
    flush();
    first_ = element;
  }
  run_.push_back(value);
}

void ScatteredArray::flush() {
  file_.write(first_ * info(format_).bytes, encode(format_, run_));
  run_.clear();
}

Array ScatteredArray::finish() {
  flush();
  file_.resize(count_elements(shape_) * info(format_).bytes);
  return {shape_, ElementType::of(format_), file_.contents()};
}

}  // namespace truestep::io
