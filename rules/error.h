#pragma once

#include <stdexcept>

namespace truestep {

/// The caller's rule, file or argument is wrong. The message names the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The request is well formed, but this subject or kernel does not cover it.
class Unsupported : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace truestep
