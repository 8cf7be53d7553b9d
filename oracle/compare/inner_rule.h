#pragma once

#include "truestep/rules/idioms.h"
#include "truestep/rules/rule.h"

namespace truestep::oracle {

/// A named rule by itself, and the words for the clipping, schedule and mask around it.
struct RuleAndSurroundings {
  Rule inner;
  RuleWords around;
};

RuleAndSurroundings taken_apart(const Rule& rule);

/// Throws InputError if the rule cannot take those words.
Rule put_together(const Rule& inner, const RuleWords& around);

}  // namespace truestep::oracle
