#pragma once

#include "truestep/io/array.h"

namespace truestep::io {

/// A table with one row per `step` and `index`. Every other column becomes an array
/// [steps, indices], except `lr` and `settings/...`, which have one value per step.
/// Without `format`, the decimals are read as float32 if they all could be, and a note says so.
Arrays read_csv(const Bytes& file, std::optional<Format> format);

}  // namespace truestep::io
