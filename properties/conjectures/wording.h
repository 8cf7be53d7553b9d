#pragma once

// Findings for a person, for a program and for a CI server.

#include <nlohmann/json_fwd.hpp>

#include "truestep/io/text/junit.h"
#include "truestep/properties/conjectures/finding.h"

namespace truestep::properties::conjectures {

/// holds, violated or untested; of a property, has, lacks, untested or not-applicable.
std::string result_of(const Finding& finding);
std::string result_of(Standing standing);

/// The shell commands with which `solve` takes the example's steps; empty if it cannot.
std::string commands_of(const Example& example);

std::string to_text(const Finding& finding);
nlohmann::ordered_json to_json_object(const Finding& finding);
/// A property that the rule lacks is skipped: it is no fault, and no pass either.
io::TestCase to_test_case(const Finding& finding);

/// The ids of the claims, or of the properties, under each result.
std::string summary_of(const std::vector<Finding>& findings, bool of_properties);

}  // namespace truestep::properties::conjectures
