#pragma once

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <type_traits>

#include "truestep/rules/format.h"
#include "truestep/rules/slots.h"

namespace truestep::fast {

template <class T>
inline constexpr Format kFormatOf = sizeof(T) == sizeof(double) ? Format::float64 : Format::float32;

/// `size` contiguous values, aligned to one of them. The default stands for no array.
template <class Void>
struct ArrayOf {
  Void* data = nullptr;
  std::size_t size = 0;
  Format format = Format::float32;

  ArrayOf() = default;
  ArrayOf(Void* first, std::size_t count, Format stored_as)
      : data(first), size(count), format(stored_as) {}

  /// A vector, array or span of float or double.
  template <std::ranges::contiguous_range Values, class T = std::ranges::range_value_t<Values>>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): an ArrayOf is not a range
  ArrayOf(Values&& values)
      : ArrayOf(std::ranges::data(values), std::ranges::size(values), kFormatOf<T>) {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>, "name the format");
    static_assert(std::ranges::borrowed_range<Values>, "the values must outlive the step");
  }

  [[nodiscard]] bool is_given() const { return data != nullptr || size != 0; }
  bool operator==(const ArrayOf&) const = default;
};
using Array = ArrayOf<void>;
using ConstArray = ArrayOf<const void>;

/// One tensor's arrays. The gradient has the parameter's format, and state has the one that the
/// stepper's state_format gives. Under AdaGrad-Scalar each tensor's v is a single value.
struct Buffers {
  Array param{};
  ConstArray grad{};
  Array m{}, v{}, vmax{}, buffer{}, mean{};
  /// Under `master=float32`, for a 16-bit parameter. It starts as a copy of the parameter. An
  /// element of the parameter that was edited since the last step replaces its master.
  Array master{};
  /// Picks the tensor's noise for stochastic rounding, so no two may share one. 0 takes its place
  /// in the list.
  std::uint64_t id = 0;
  /// For CUDA alone: this tensor's own t - 1, in device memory, which stands for the step's t. A
  /// step that is taken adds 1. Either every tensor of a list has one, or none does.
  double* steps_taken = nullptr;

  /// For one of kElementSlots.
  [[nodiscard]] const Array& state(Slot slot) const { return this->*member(slot); }
  Array& state(Slot slot) { return this->*member(slot); }
  bool operator==(const Buffers&) const = default;

 private:
  static Array Buffers::*member(Slot slot) {
    constexpr std::array members{&Buffers::m, &Buffers::v, &Buffers::vmax, &Buffers::buffer,
                                 &Buffers::mean};
    return members.at(static_cast<std::size_t>(slot));
  }
};

}  // namespace truestep::fast
