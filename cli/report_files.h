#pragma once

#include <optional>
#include <string>
#include <vector>

#include "truestep/oracle/report.h"

namespace truestep::cli {

struct Outcome;

/// The options that `check` and `probe` share: the files to write, and what to print and allow.
struct ReportFiles {
  std::optional<std::string> html, markdown, junit, save, certificate;
  std::vector<std::string> allow;
  bool details = false;

  [[nodiscard]] bool need_evidence() const { return html || save || certificate; }
};

/// For use before the work. Throws InputError for a file that cannot be written, is named twice, or
/// is one of the command's `inputs`.
void require_writable(const ReportFiles& files, const std::vector<std::string>& inputs);

/// Writes the files, and returns what to print.
Outcome deliver(oracle::Report report, const ReportFiles& files, bool json);

}  // namespace truestep::cli
