#pragma once

#include <string>

#include "dice.h"
#include "truestep/rules/rule.h"

namespace truestep::testing {

/// A formula file that uses any part of the language. Its divisors are guarded and its roots are
/// of what is not negative, so that most steps have a value.
std::string random_formula(Dice& dice);

/// A text may break a limit, or lose its gradient.
std::optional<Rule> accepted(const std::string& text);
std::string accepted_formula(Dice& dice);

/// The text with one of its lines changed, or two exchanged. It may be the same function, or no
/// formula at all.
std::string with_a_slip(const std::string& text, Dice& dice);

}  // namespace truestep::testing
