#pragma once

#include <string>
#include <string_view>

namespace truestep {

/// The rule that a call of `callee`, such as tf.keras.optimizers.AdamW, builds. Throws InputError
/// if there is none, or if the name does not say which library is meant.
std::string rule_built_by(std::string_view callee);

}  // namespace truestep
