#pragma once

#include "truestep/io/array.h"

namespace truestep::io {

/// Every .npy file below the folder, named by its relative path without the extension. NumPy saves
/// bfloat16 as untyped pairs of bytes, which are refused without a `format`.
Arrays read_npy_folder(const std::filesystem::path& folder, std::optional<Format> format,
                       const Progress& progress = {});

/// The same from a zip archive, which is unpacked into a temporary file and not into memory.
Arrays read_npz(const std::filesystem::path& path, std::optional<Format> format,
                const Progress& progress = {});

}  // namespace truestep::io
