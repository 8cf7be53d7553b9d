#pragma once

#include <filesystem>
#include <string_view>

#include "truestep/rules/dataset.h"

namespace truestep::io {

/// Rows of `label index:value ...`, in any order of indices. They count from 1, or from 0 if any
/// index is 0. Skips a byte-order mark, blank lines, # comments and qid:. Throws InputError.
Dataset parse_libsvm(std::string_view text);

Dataset read_libsvm(const std::filesystem::path& path);

}  // namespace truestep::io
