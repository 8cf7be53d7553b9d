#pragma once

#include "truestep/io/array.h"

namespace truestep::io {

/// Whether a file that begins so has a header of a possible length.
bool looks_like_safetensors(std::string_view start);

/// Reads the header only. The arrays read their data when asked.
Arrays read_safetensors(const std::shared_ptr<const Bytes>& file);

/// Streams the arrays to `path`, which holds either the whole file or what it held before.
void write_safetensors(const std::filesystem::path& path, const Arrays& arrays);

}  // namespace truestep::io
