#pragma once

// A quantising store in float32, with each choice that docs/envelope.md leaves open.

#include <span>

#include "dice.h"
#include "truestep/rules/codec.h"

namespace truestep::testing {

/// Encodes one tensor's values, and decodes them again.
void pass_through(const Codec& codec, bool is_never_negative, std::span<double> values, Dice& dice);

}  // namespace truestep::testing
