#include "truestep/python/native/kernels_tensors.h"

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <numeric>
#include <optional>

namespace truestep::python::kernels {
namespace {

/// The start of DLPackExchangeAPI, in major version 1.
struct ExchangeTable {
  std::uint32_t major, minor;
  const ExchangeTable* older;
  void *allocate, *export_owned, *import_owned;
  int (*export_borrowed)(void*, nb::dlpack::dltensor*);
};

std::optional<Format> format_of(nb::dlpack::dtype dtype) {
  using Code = nb::dlpack::dtype_code;
  const auto code = static_cast<Code>(dtype.code);
  if (code == Code::Bfloat && dtype.bits == 16) return Format::bfloat16;
  if (code != Code::Float) return std::nullopt;
  if (dtype.bits == 64) return Format::float64;
  if (dtype.bits == 32) return Format::float32;
  return dtype.bits == 16 ? std::optional(Format::float16) : std::nullopt;
}

/// FSDP frees a storage and keeps its tensors, whose addresses then count from 0.
bool has_memory(nb::handle tensor, const View& view) {
  constexpr std::uintptr_t kBeyondAnyOffset = std::uintptr_t{1} << 44;
  const auto address = reinterpret_cast<std::uintptr_t>(view.data);
  if (address >= kBeyondAnyOffset || view.size == 0) return true;
  const auto offset = nb::cast<std::uintptr_t>(tensor.attr("storage_offset")());
  return address > offset * info(view.format).bytes;
}

}  // namespace

nb::str interned(const char* name) {
  PyObject* const text = PyUnicode_InternFromString(name);
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

bool View::is_dense() const {
  const auto all = static_cast<std::int64_t>(size);
  for (std::int64_t covered = 1; covered < all;) {
    std::size_t next = 0;
    while (next < shape.size() && (shape[next] == 1 || strides[next] != covered)) ++next;
    if (next == shape.size()) return false;
    covered *= shape[next];
  }
  return true;
}

bool View::lies_like(const View& other) const {
  if (device != other.device || !std::ranges::equal(shape, other.shape, std::equal_to()))
    return false;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != other.strides[axis]) return size == 0;
  }
  return true;
}

Reader::Reader(const nb::tuple& plain_types, nb::handle exchange, nb::callable describe)
    : describe_(std::move(describe)), is_neg_(plain_types[0].attr("is_neg")) {
  for (const nb::handle type : plain_types) {
    plain_types_.push_back(nb::borrow(type));
    least_bytes_ = std::min(least_bytes_, nb::cast<std::size_t>(type.attr("__basicsize__")));
  }
  constexpr const char* name = "dlpack_exchange_api";
  if (PyCapsule_IsValid(exchange.ptr(), name) == 0) return;
  const auto* table = static_cast<const ExchangeTable*>(PyCapsule_GetPointer(exchange.ptr(), name));
  while (table != nullptr && table->major != 1) table = table->older;
  if (table != nullptr) export_ = table->export_borrowed;
}

bool Reader::read(nb::handle tensor, View& view) const {
  // A subclass may keep its values anywhere, and a lazy negation is not in the memory.
  if (!is_plain(tensor) || is_neg_(tensor).is(Py_True)) return false;
  if (!(export_ != nullptr ? read_by_dlpack(tensor, view) : read_by_description(tensor, view)))
    return false;
  view.size =
      std::accumulate(view.shape.begin(), view.shape.end(), std::size_t{1}, std::multiplies());
  const bool is_aligned =
      reinterpret_cast<std::uintptr_t>(view.data) % info(view.format).bytes == 0;
  return (is_aligned || view.size == 0) && has_memory(tensor, view);
}

// A tensor's first field points to its description. A wrong guess would only waste the hint.
void Reader::prefetch(nb::handle tensor) const {
  struct Head {
    PyObject object;
    const std::byte* description;
  };
  constexpr std::size_t kLine = 64, kLines = 4;
  if (!is_plain(tensor) || least_bytes_ < sizeof(Head)) return;
  const std::byte* const description = reinterpret_cast<const Head*>(tensor.ptr())->description;
  for (std::size_t line = 0; line < kLines; ++line) __builtin_prefetch(description + line * kLine);
}

bool Reader::is_plain(nb::handle tensor) const {
  return std::ranges::any_of(plain_types_, [&](nb::handle type) { return tensor.type().is(type); });
}

bool Reader::read_by_dlpack(nb::handle tensor, View& view) const {
  nb::dlpack::dltensor given;
  if (export_(tensor.ptr(), &given) != 0) {
    PyErr_Clear();  // the caller finds the cause, and has better words for it
    return false;
  }
  const bool is_cuda = given.device.device_type == nb::device::cuda::value;
  const std::optional<Format> format = format_of(given.dtype);
  if (!format || (!is_cuda && given.device.device_type != nb::device::cpu::value)) return false;
  view.data = static_cast<std::byte*>(given.data) + given.byte_offset;
  view.device = is_cuda ? given.device.device_id : kHost;
  view.format = *format;
  view.shape = {given.shape, given.shape + given.ndim};
  view.strides = {given.strides, given.strides + given.ndim};
  return true;
}

bool Reader::read_by_description(nb::handle tensor, View& view) const {
  const nb::object given = describe_(tensor);
  if (given.is_none()) return false;
  view.data = PyLong_AsVoidPtr(nb::int_(given[0]).ptr());
  view.device = nb::cast<int>(given[1]);
  view.format = parse_format(nb::cast<std::string_view>(given[2]));
  view.shape = view.described_shape = nb::cast<std::vector<std::int64_t>>(given[3]);
  view.strides = view.described_strides = nb::cast<std::vector<std::int64_t>>(given[4]);
  return true;
}

}  // namespace truestep::python::kernels
