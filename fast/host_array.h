#pragma once

#include <cstddef>
#include <vector>

#include "truestep/fast/buffers.h"

namespace truestep::fast {

/// An array in any format. It ends where its allocation ends, so that a sanitizer sees an overrun.
class HostArray {
 public:
  HostArray() = default;
  /// A misaligned one starts one element past a multiple of 16 bytes.
  HostArray(const std::vector<double>& values, Format format, bool misaligned = false);

  /// Rounds each value to nearest.
  void assign(const std::vector<double>& values);
  void set(std::size_t i, double value);
  [[nodiscard]] std::vector<double> values() const;

  [[nodiscard]] Array array();
  [[nodiscard]] ConstArray const_array() const;

 private:
  Format format_ = Format::float32;
  std::size_t size_ = 0;
  std::size_t offset_ = 0;
  std::vector<std::byte> bytes_;
};

}  // namespace truestep::fast
