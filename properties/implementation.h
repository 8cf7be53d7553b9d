#pragma once

#include <optional>
#include <string>

#include "truestep/rules/subject.h"

namespace truestep::properties {

/// Whose steps a claim is checked on.
struct Implementation {
  /// Not owned. Without one, the reference takes the steps.
  Subject* subject = nullptr;
  Format format = Format::float32;  ///< of the subject's parameters and gradients
  /// The rule that it claims to compute. Without one, each claim runs the rules it is stated for.
  std::optional<Rule> rule;

  [[nodiscard]] std::string name() const {
    return subject != nullptr ? subject->name() + " in " + to_string(format) : "reference";
  }
};

}  // namespace truestep::properties
