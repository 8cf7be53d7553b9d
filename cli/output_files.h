#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace truestep::cli {

// Each check throws InputError, names `option`, and leaves nothing behind.

void require_writable(const std::string& option, const std::string& path);

/// Also that it is none of the files that the command reads, or has written.
void require_output(const std::string& option, const std::string& path,
                    const std::vector<std::string>& others);

/// That the name does not promise another format, as which the file would later be read.
void require_safetensors_name(const std::string& option, const std::string& path);

/// With links followed, so that one file has one name.
std::filesystem::path resolved(const std::string& path);

}  // namespace truestep::cli
