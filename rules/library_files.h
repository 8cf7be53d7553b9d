#pragma once

// The texts in rules/library, which the build compiles in.

#include <string_view>
#include <vector>

namespace truestep {

std::vector<std::string_view> library_files();
std::string_view not_modelled_file();
std::string_view constructors_file();

}  // namespace truestep
