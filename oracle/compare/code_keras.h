#pragma once

#include <string>

#include "truestep/oracle/compare/code_arguments.h"

namespace truestep::oracle {

struct KerasCode {
  /// It needs no definitions, and lacks the mask on weight_decay.
  std::string expression;
  /// Classes for all that Keras has no argument for, and the call that uses them. They are
  /// registered, so that a saved model loads whole.
  std::string classes, call;
};

KerasCode keras_code(const CallParts& parts);

}  // namespace truestep::oracle
