#pragma once

#include <string>
#include <vector>

namespace truestep {

/// Rewrites the arguments of a library that are no setting or option of its rule, but change one,
/// or choose another rule. `words` is a name, and then each key=value. Throws InputError.
void resolve_library_arguments(std::vector<std::string>& words);

}  // namespace truestep
