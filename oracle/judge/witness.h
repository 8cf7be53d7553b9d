#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "truestep/oracle/envelope/bounds.h"
#include "truestep/rules/format.h"
#include "truestep/rules/slots.h"

namespace truestep::oracle {

/// A named value: known exactly if the bounds are equal.
struct Quantity {
  std::string name;
  Bounds bounds;
  Format format = Format::float64;
};

/// An element that is outside the envelope.
struct Witness {
  std::string tensor;
  std::int64_t step = 0;
  std::size_t element = 0;  ///< in row-major order
  std::vector<std::size_t> index;
  std::vector<Quantity> inputs;
  Quantity allowed;  ///< named for the array that is wrong
  double seen = 0;
  std::optional<Slot> slot;  ///< of that array; none for the parameter
};

/// Another explanation of the trace.
struct Rival {
  std::string name;
  std::string meaning;
  bool required = false;
  bool rejected = false;
};

}  // namespace truestep::oracle
