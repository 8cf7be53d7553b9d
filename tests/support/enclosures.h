#pragma once

#include <string>

#include "truestep/io/array.h"

namespace truestep::testing {

struct EnclosureCheck {
  std::uint64_t ranges = 0;  ///< that both know
  std::string fault;         ///< the first, if any
};

/// Follows one element of an honest trace in MPFI. No value may be outside, and each range in
/// doubles must contain the exact one.
EnclosureCheck check_enclosures(const io::Arrays& honest, std::uint64_t seed);

}  // namespace truestep::testing
