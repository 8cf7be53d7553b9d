#pragma once

// An optimizer with every feature of the C interface, in double arithmetic, and a switch for each
// fault of the zoo. Without a fault it is honest.

#include <memory>
#include <string_view>

#include "truestep/rules/subject.h"

namespace truestep::testing {

/// `fault` is the name of one of the zoo's, or empty.
std::unique_ptr<Subject> make_zoo_subject(std::string_view fault);

/// keras.adafactor on vectors and matrices. It is honest unless `fault` names one of its own.
std::unique_ptr<Subject> make_adafactor_subject(std::string_view fault);

}  // namespace truestep::testing
