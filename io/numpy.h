#pragma once

#include "truestep/io/array.h"

namespace truestep::io {

/// Every .npy file below the folder, named by its relative path without the extension.
Arrays read_npy_folder(const std::filesystem::path& folder);

/// Unpacks the archive into a temporary file, not into memory.
Arrays read_npz(const std::filesystem::path& path);

}  // namespace truestep::io
