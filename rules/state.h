#pragma once

// The shapes and the initial values of an optimizer's state.

#include <cstddef>
#include <optional>
#include <vector>

#include "truestep/rules/formula/specialization.h"
#include "truestep/rules/rule.h"

namespace truestep {

/// How Adafactor splits a tensor's squared gradients. Nothing if it keeps a whole v for this shape.
std::optional<formula::Grid> factors_of(const Rule& rule, const std::vector<std::size_t>& shape);

/// Whether the rule has this state, for some settings and some tensor.
bool keeps(const Rule& rule, Slot slot);

/// Nothing if a run on a tensor of this shape has no such state. In that run the `varying` settings
/// may take any value, and the others have the rule's.
std::optional<std::vector<std::size_t>> state_shape(
    const Rule& rule, Slot slot, std::vector<std::size_t> shape,
    formula::SettingSet varying = formula::kEverySetting);

/// Whether the rule's codec stores this state, for a tensor of so many elements.
bool is_quantised(const Rule& rule, Slot slot, std::size_t size);
bool is_never_negative(const Rule& rule, Slot slot);
/// A state array of whole numbers, which they would no longer be under a codec.
std::optional<Slot> counting_array(const Rule& rule);

/// Whether the new parameter depends on this state, at the rule's settings.
bool affects_the_step(const Rule& rule, Slot slot);

/// The state's value before step 1. Where a formula starts it at more than a number or a setting,
/// step 1 does not read it, and this is 0.
Number initial_value(const Rule& rule, const Settings& settings, Slot slot);
bool has_a_plain_start(const Rule& rule, Slot slot);
/// What an optimizer starts it at, for an element whose parameter is x.
double starting_value(const Rule& rule, Slot slot, double x);

}  // namespace truestep
