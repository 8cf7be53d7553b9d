#pragma once

// Each command takes its parsed arguments, and returns what to print and its exit code.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "truestep/cli/figure_files.h"
#include "truestep/cli/report_files.h"
#include "truestep/cli/subjects.h"
#include "truestep/properties/solving/task.h"

namespace truestep::cli {

enum class Exit : std::uint8_t { ok = 0, fail = 1, bad_input = 2, inconclusive = 3, internal = 4 };

struct Outcome {
  std::string output;
  Exit code = Exit::ok;
};

struct CheckArguments {
  std::string trace;
  std::optional<std::string> rule;
  std::optional<std::string> dtype;
  std::optional<std::string> outputs;
  bool strict = false;
  ReportFiles files;
};
Outcome check(const CheckArguments& arguments, bool json);

struct ProbeArguments {
  SubjectArguments subject;
  std::int64_t seed = 1;
  bool huge = false;
  std::string only;
  std::vector<std::string> shapes;
  ReportFiles files;
};
Outcome probe(const ProbeArguments& arguments, bool json);

/// Speaks the protocol for a shared library, on standard input and output.
Outcome serve(const std::string& library);

struct VectorsArguments {
  std::string rule;
  std::string dtype = "float32";
  std::string output;
  std::int64_t seed = 1;
};
Outcome vectors(const VectorsArguments& arguments, bool json);

struct IdentifyArguments {
  std::optional<std::string> trace;
  SubjectArguments subject;
};
Outcome identify(const IdentifyArguments& arguments, bool json);

Outcome diff(const std::string& first, const std::string& second, bool json);

/// Lists the dialects, or describes one rule.
Outcome rules(const std::optional<std::string>& rule, bool json);
Outcome rule_as_formula(const std::optional<std::string>& rule, bool json);

struct SolveArguments {
  solving::Arguments task;
  FigureFiles figure;
};
Outcome solve(const SolveArguments& arguments, bool json);

struct ClaimsArguments {
  std::vector<std::string> ids;  ///< all of them, if empty
  bool list = false;
  bool markdown = false;
  SubjectArguments subject;
  std::int64_t seed = 1;
  std::int64_t cases = 100;
  std::optional<std::string> junit;
};
Outcome claims(const ClaimsArguments& arguments, bool json);

struct ReproduceArguments {
  std::optional<std::string> id;
  SubjectArguments subject;
  std::optional<std::int64_t> steps;
  std::int64_t seed = 1;
  FigureFiles figure;
};
Outcome reproduce(const ReproduceArguments& arguments, bool json);

struct RefuteArguments {
  std::optional<std::string> rule;
  bool random = false, map = false, table = false;
  std::int64_t seed = 1;
  std::optional<std::string> certificate, save;
  FigureFiles figure;
};
Outcome refute(const RefuteArguments& arguments, bool json);

}  // namespace truestep::cli
