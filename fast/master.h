#pragma once

#include <cstdint>

namespace truestep::fast {

/// Whether a store of `master` can have left the 16 bits `stored`. If not, the parameter has been
/// edited. `nearest` is the master rounded to nearest, and a stochastic store may give the value on
/// its other side instead.
constexpr bool is_a_store_of(float master, float nearest, std::uint32_t nearest_bits,
                             std::uint32_t stored, bool stochastic) {
  const bool is_further_out = (master > nearest) == (nearest_bits < 0x8000);
  const std::uint32_t other = is_further_out ? nearest_bits + 1 : nearest_bits - 1;
  return stored == nearest_bits || (stochastic && master != nearest && stored == other);
}

}  // namespace truestep::fast
