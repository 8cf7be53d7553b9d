#pragma once

#include <gtest/gtest.h>

#include <string>

#include "truestep/rules/error.h"

namespace truestep::testing {

/// Whether `action` throws an InputError whose message has `words` in it.
template <class Action>
::testing::AssertionResult refuses(const Action& action, const std::string& words) {
  try {
    action();
  } catch (const InputError& error) {
    if (std::string(error.what()).find(words) != std::string::npos)
      return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "the message is: " << error.what();
  }
  return ::testing::AssertionFailure() << "nothing was refused";
}

}  // namespace truestep::testing
