#pragma once

#include <string>
#include <vector>

#include "truestep/oracle/probe/probe.h"

namespace truestep::testing {

/// A faulty subject, the rule that it claims, and the id of its first cause. That is empty if
/// its cause is not in the catalogue.
struct Specimen {
  std::string family, fault, rule, cause;
};

const std::vector<Specimen>& zoo();

/// The id of its first cause; empty if that is unknown.
inline std::string cause_in(const oracle::Report& report) {
  return report.causes.empty() ? "" : report.causes.front().id;
}

/// Its rule for that format. Beside 16-bit weights the state is float32.
Rule rule_of(const Specimen& specimen, Format format);

/// The probe of the faulty subject, or of the same one without its fault.
oracle::Report probe_of(const Specimen& specimen, const oracle::ProbeOptions& options,
                        bool faulty = true);

/// Whether it is told from the honest kernel by the usual test: 7 steps on 1,000 Gaussian elements,
/// compared with rtol 1.3e-6 and atol 1e-5.
bool fails_the_usual_test(const Specimen& specimen);

}  // namespace truestep::testing
