#pragma once

// Results for a person, for a program and for a CI server. JSON is one object on one line.

#include "truestep/io/junit.h"
#include "truestep/properties/suite.h"

namespace truestep::properties {

/// One run of the suite.
struct SuiteReport {
  SuiteOptions options;
  std::vector<Outcome> outcomes;
  /// What follows a claim's id in a command that runs it again.
  std::string replay_arguments;

  [[nodiscard]] std::size_t count(Result result) const;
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
