#pragma once

#include <map>

#include "truestep/oracle/report.h"

namespace truestep::testing {

struct MutantResult {
  std::uint64_t same_function = 0, caught = 0, right_line = 0;
  /// Those whose cause names only lines that were not changed, with the diagnosis.
  std::map<std::uint64_t, std::string> other_line;
  /// The seeds of those that are another function and did not fail, with what the probe said.
  std::map<std::uint64_t, std::string> missed;
};

/// A random formula, and the same with a slip.
std::pair<std::string, std::string> formula_and_mutant(std::uint64_t seed);

oracle::Report probe_mutant(std::uint64_t seed);

/// Probes an honest evaluation of each of `count` mutants that are another function.
MutantResult run_mutants(std::uint64_t first_seed, std::uint64_t count);

}  // namespace truestep::testing
