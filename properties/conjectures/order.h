#pragma once

#include <cstdint>

namespace truestep::properties::conjectures {

/// How two computed numbers compare, as far as their rounding lets one say.
enum class Order : std::uint8_t {
  less,
  equal,
  greater,
  tied,     ///< they agree to the working precision, but may differ beyond it
  unknown,  ///< one is undefined, or has lost its digits
};

}  // namespace truestep::properties::conjectures
