#pragma once

#include "truestep/io/array.h"
#include "truestep/oracle/judge/judge.h"
#include "truestep/oracle/report.h"

namespace truestep::oracle {

struct CheckOptions : JudgeOptions {
  /// A pass must also rule out every sibling rule.
  bool strict = false;
  /// Fills the report's `smallest_case`, `errors` and `certificate`.
  bool with_evidence = false;
  /// The ids of causes that are known. The report is ok if it has no others.
  std::vector<std::string> allow{};
};

/// Does this trace follow this rule? Throws InputError, naming the cause, if it is malformed.
Report check(const io::Arrays& arrays, const Rule& rule, const CheckOptions& options = {});

}  // namespace truestep::oracle
