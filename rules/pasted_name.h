#pragma once

#include <string>
#include <string_view>

namespace truestep {

/// The rule that a call of `callee`, such as tf.keras.optimizers.AdamW, builds. Throws InputError
/// if there is none, or if the name does not say which library is meant.
std::string rule_built_by(std::string_view callee);

/// In lower case, and with a usual import such as `optim` spelled out.
std::string full_path_of(std::string_view callee);

}  // namespace truestep
