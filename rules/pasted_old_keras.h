#pragma once

#include "truestep/rules/python_text.h"

namespace truestep {

/// A call in Keras 2's spelling, as Keras 3 would take it. Any other call is returned as it is.
/// Throws InputError if the two would take different steps.
python_text::Call in_todays_keras(python_text::Call call);

}  // namespace truestep
