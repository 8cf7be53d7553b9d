#pragma once

// Results for a person, for a program and for a CI server. JSON is one object on one line.

#include "truestep/io/text/junit.h"
#include "truestep/properties/conjectures/finding.h"
#include "truestep/properties/suite.h"

namespace truestep::properties {

/// One run of the suite.
struct SuiteReport {
  SuiteOptions options;
  std::vector<Outcome> outcomes;
  /// How to run the claim with this id again.
  std::function<std::string(const std::string& id)> replay;
  /// Of the rule's `claim` lines and its properties.
  std::vector<conjectures::Finding> findings;

  [[nodiscard]] std::size_t count(Result result) const;
  /// Inconclusive if no claim applied, or if a `claim` line is untested. A property that the rule
  /// lacks is no failure, and what is found on the exact rule is no pass for a subject.
  [[nodiscard]] oracle::Verdict verdict() const;
};

/// `in_full` gives each claim's statement and evidence, not just a line.
std::string to_text(const SuiteReport& report, bool in_full);
std::string to_json(const SuiteReport& report);
io::TestSuite to_test_suite(const SuiteReport& report);
std::string to_text(const Outcome& outcome);

/// The claims themselves, without running them.
std::string list_as_text(const std::vector<const Claim*>& claims);
std::string list_as_json(const std::vector<const Claim*>& claims);
std::string list_as_markdown(const std::vector<const Claim*>& claims);

std::string to_text(const Reproduction& shown);
std::string to_json(const Claim& claim, const Reproduction& shown);

}  // namespace truestep::properties
