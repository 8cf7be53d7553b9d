#pragma once

#include <map>
#include <string>

namespace truestep::tracer {

/// Traces everything. Returns the text of each Coq file, and of coverage.txt, by its name.
std::map<std::string, std::string> traced_files();

}  // namespace truestep::tracer
