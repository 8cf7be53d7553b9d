#pragma once

#include <string>

#include "truestep/oracle/report.h"
#include "truestep/rules/progress.h"
#include "truestep/rules/shapes.h"
#include "truestep/rules/subject.h"

namespace truestep::oracle {

struct ProbeOptions {
  Format format = Format::float32;
  std::uint64_t seed = 1;
  /// Also runs a tensor of more than 2^31 elements, which takes gigabytes.
  bool huge = false;
  /// A family, or one case as family/name. Such a probe can fail, but cannot pass.
  std::string only;
  /// Fills the report's `smallest_case`, `errors` and `certificate`.
  bool with_evidence = false;
  Progress progress;
  /// The only shapes that the subject takes. Without any, those that the rule declares, or all.
  std::vector<ShapePattern> shapes{};
  /// The ids of causes and of cases whose failure is known. The report is ok if it has no others.
  std::vector<std::string> allow{};
  /// The ids of cases that are not to be run.
  std::set<std::string> set_aside{};
};

/// Drives the subject through every family of cases that its interface allows, and judges it.
/// Throws InputError if the subject cannot start, or `only` names nothing.
Report probe(Subject& subject, const Rule& rule, const ProbeOptions& options = {});

}  // namespace truestep::oracle
