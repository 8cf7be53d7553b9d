#pragma once

#include <cstdint>
#include <string>

#include "truestep/rules/axes.h"
#include "truestep/rules/enum_array.h"

namespace truestep {

/// An optimizer's state arrays. `mean` is the gradient's average in a centered rule, and `row` and
/// `col` are Adafactor's factors of v. A formula's state of other names takes the values after
/// these.
enum class Slot : std::uint8_t { m, v, vmax, buffer, mean, row, col };

inline constexpr std::size_t kNamedSlots = 7, kOwnSlots = 8;
inline constexpr std::array kElementSlots{Slot::m, Slot::v, Slot::vmax, Slot::buffer, Slot::mean};
inline constexpr std::array kSlotsOfAxes = first_values<Slot, kNamedSlots>();
inline constexpr std::array kSlots = first_values<Slot, kNamedSlots + kOwnSlots>();

template <class Value>
using PerSlot = EnumArray<Slot, Value, kSlots.size()>;

/// Empty for those that only a formula names: see Rule::name_of.
constexpr const char* name_of(Slot slot) {
  constexpr PerSlot<const char*> names{{"m", "v", "vmax", "buffer", "mean", "row", "col"}};
  return slot <= Slot::col ? names[slot] : "";
}
inline std::string to_string(Slot slot) { return name_of(slot); }

/// Whether a rule with these axes has the state array, for a tensor of some shape.
constexpr bool keeps(const Axes& axes, Slot slot) {
  const bool divides = axes.accumulator != Accumulator::none;
  const PerSlot<bool> kept{
      {axes.numerator != Numerator::gradient, divides, divides && axes.maximum != Maximum::none,
       axes.momentum != Momentum::none, axes.accumulator == Accumulator::centered, axes.factored,
       axes.factored}};
  return kept[slot];
}

/// Whether the state is one number for the whole tensor.
constexpr bool is_scalar(const Axes& axes, Slot slot) {
  return axes.accumulator == Accumulator::norm && (slot == Slot::v || slot == Slot::vmax);
}

}  // namespace truestep
