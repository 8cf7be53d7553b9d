#pragma once

// Reads where a PyTorch tensor lies, without libtorch.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>
#include <span>
#include <vector>

#include "truestep/fast/buffers.h"

namespace truestep::python::kernels {

namespace nb = nanobind;

/// A device is this, or the number of a CUDA device.
inline constexpr int kHost = -1;

/// It is true only for as long as the tensor keeps its storage, so none outlives a step.
struct View {
  void* data = nullptr;
  int device = kHost;
  Format format = Format::float32;
  std::size_t size = 0;
  std::span<const std::int64_t> shape, strides;  ///< the tensor's own, or the two below
  std::vector<std::int64_t> described_shape, described_strides;

  [[nodiscard]] fast::Array array() const { return {data, size, format}; }
  /// Whether the elements fill a range of memory, in any order of the axes.
  [[nodiscard]] bool is_dense() const;
  /// Whether the two have one shape and device, and their elements lie in the same order.
  [[nodiscard]] bool lies_like(const View& other) const;
};

class Reader {
 public:
  /// `exchange` is DLPack's table of C functions, or None. Without it `describe` is called, and
  /// gives a tensor's address, device, format, shape and strides, or None.
  Reader(const nb::tuple& plain_types, nb::handle exchange, nb::callable describe);

  /// False unless this is a strided tensor of one of the plain types, in one of our formats,
  /// aligned to an element, on the host or a CUDA device. `view` is reused, so that reading does
  /// not allocate.
  bool read(nb::handle tensor, View& view) const;

  /// Asks the cache for what `read` will touch. It takes any object.
  void prefetch(nb::handle tensor) const;

 private:
  using Export = int (*)(void* tensor, nb::dlpack::dltensor* view);

  [[nodiscard]] bool is_plain(nb::handle tensor) const;
  bool read_by_dlpack(nb::handle tensor, View& view) const;
  bool read_by_description(nb::handle tensor, View& view) const;

  std::vector<nb::object> plain_types_;
  std::size_t least_bytes_ = SIZE_MAX;  ///< of an object of those types
  nb::callable describe_;
  nb::object is_neg_;
  Export export_ = nullptr;
};

/// A name that attribute and dictionary look-ups find by its address.
nb::str interned(const char* name);

}  // namespace truestep::python::kernels
