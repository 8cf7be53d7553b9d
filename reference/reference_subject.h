#pragma once

#include <memory>

#include "truestep/rules/subject.h"

namespace truestep::reference {

/// Any rule, computed to `digits` decimal digits. Parameters and state are rounded to their
/// storage formats after each step, and nowhere else.
std::unique_ptr<Subject> make_subject(unsigned digits = 50);

}  // namespace truestep::reference
