#pragma once

// The properties that any rule has or lacks.

#include <array>

#include "truestep/properties/conjectures/question.h"

namespace truestep::properties::conjectures {

struct GeneralProperty {
  std::string_view id;
  std::string_view definition;
  /// Gives the question its condition. Throws Unsupported where the property has no meaning.
  void (*pose)(Question&);
};

const std::array<GeneralProperty, 3>& general_properties();

/// About the rule at its own settings, without weight decay and without a set.
Question general_question(const GeneralProperty& property, Rule rule);

}  // namespace truestep::properties::conjectures
