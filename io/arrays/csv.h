#pragma once

#include "truestep/io/array.h"

namespace truestep::io {

/// A table with one row per `step` and `index`. Every other column becomes an array
/// [steps, indices], except `lr` and `settings/...`, which have one value per step. An array has a
/// radius if its decimals are too short to identify it. Without `format`, a note gives the guess.
Arrays read_csv(const std::shared_ptr<const Bytes>& file, std::optional<Format> format,
                const Progress& progress = {}, CsvHolds holds = CsvHolds::trace);

}  // namespace truestep::io
