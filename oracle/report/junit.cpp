#include <fmt/format.h>

#include "truestep/oracle/report.h"

namespace truestep::oracle {

io::TestSuite to_test_suite(const Report& report) {
  using io::TestResult;
  const std::string message =
      fmt::format("{}: {}", to_string(report.verdict),
                  report.diagnosis.empty() ? report.reason : report.diagnosis);
  io::TestSuite suite{fmt::format("truestep {} {}", report.probe ? "probe" : "check", report.rule),
                      {{"verdict", report.ok() ? TestResult::passed : TestResult::failed, message,
                        to_detailed_text(report)}}};
  for (const ProbeCase& one : report.probe ? report.probe->cases : std::vector<ProbeCase>()) {
    const bool is_allowed = report.ok() && !one.failure.empty();
    const TestResult result = is_allowed || !one.not_run.empty() ? TestResult::skipped
                              : one.failure.empty()              ? TestResult::passed
                                                                 : TestResult::failed;
    suite.cases.push_back(
        {one.id(), result, (is_allowed ? "allowed: " : "") + one.not_run + one.failure});
  }
  return suite;
}

}  // namespace truestep::oracle
