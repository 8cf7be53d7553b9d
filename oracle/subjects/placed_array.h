#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "truestep/io/array.h"
#include "truestep/oracle/subjects/truestep_subject.h"
#include "truestep/rules/subject.h"

namespace truestep::oracle {

/// An array in a subject's own format and layout, with guard bytes around it and in its gaps.
class PlacedArray {
 public:
  /// Throws Unsupported if there is no memory for it.
  PlacedArray(io::Shape shape, Format format, Layout layout);

  void write(std::span<const double> values);
  [[nodiscard]] Tensor read() const;
  [[nodiscard]] bool has_its_guards() const;
  [[nodiscard]] truestep_array view() const;
  [[nodiscard]] std::span<std::byte> with_guards() const;
  /// The shape that the subject is told: a padded array is one long vector.
  [[nodiscard]] io::Shape told_shape() const;
  /// Where each of the tensor's values lies, in elements.
  [[nodiscard]] const std::vector<std::size_t>& offsets() const { return offsets_; }

 private:
  [[nodiscard]] std::byte* element(std::size_t offset) const { return data_ + offset * width_; }

  io::Shape shape_;
  Format format_;
  Layout layout_;
  std::size_t width_;
  std::vector<std::size_t> offsets_;
  std::vector<std::int64_t> strides_;
  std::size_t span_ = 0;  ///< in elements, gaps included
  std::unique_ptr<void, decltype(&std::free)> memory_{nullptr, &std::free};
  std::byte* data_ = nullptr;
};

}  // namespace truestep::oracle
