#include "truestep/cli/report_files.h"

#include "truestep/cli/commands.h"
#include "truestep/io/atomic_file.h"
#include "truestep/io/safetensors.h"
#include "truestep/rules/text.h"

namespace truestep::cli {

void require_writable(const ReportFiles& files, const std::vector<std::string>& inputs) {
  std::vector<std::string> taken = inputs;
  for (const auto& [option, path] : {std::pair{"--html", files.html},
                                     {"--markdown", files.markdown},
                                     {"--junit", files.junit},
                                     {"--save", files.save},
                                     {"--certificate", files.certificate}}) {
    if (!path) continue;
    require_output(option, *path, taken);
    taken.push_back(*path);
  }
  if (files.save) require_safetensors_name("--save", *files.save);
}

Outcome deliver(oracle::Report report, const ReportFiles& files, bool json) {
  if (files.save && report.smallest_case) {
    io::write_safetensors(*files.save, *report.smallest_case);
    report.notes.push_back("the smallest case is in " + quote(*files.save) +
                           ", which `truestep check` replays");
  } else if (files.save) {
    report.notes.push_back("no single value is wrong, so nothing was saved in " +
                           quote(*files.save));
  }
  if (files.certificate && !report.certificate.empty()) {
    io::write_text(*files.certificate, report.certificate);
    report.notes.push_back("the certificate is in " + quote(*files.certificate) +
                           ", which `proofs-notes/verify` checks in Coq");
  } else if (files.certificate) {
    report.notes.push_back("no certificate was written to " + quote(*files.certificate) +
                           ", since " + report.why_no_certificate);
  }
  if (files.html) io::write_text(*files.html, to_html(report));
  if (files.markdown) io::write_text(*files.markdown, to_markdown(report));
  if (files.junit) io::write_text(*files.junit, to_junit(to_test_suite(report)));
  return {json            ? to_json(report) + "\n"
          : files.details ? to_detailed_text(report)
                          : to_text(report),
          static_cast<Exit>(exit_code(report))};
}

}  // namespace truestep::cli
