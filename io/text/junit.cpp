#include "truestep/io/text/junit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "truestep/io/text/escape.h"

namespace truestep::io {
namespace {

/// The schema's times are plain decimals.
double seconds_of(const TestCase& test) {
  return std::isfinite(test.seconds) && test.seconds > 0 ? test.seconds : 0;
}

std::string body_of(const TestCase& test) {
  const std::string details = xml_escaped(test.details);
  if (test.result == TestResult::passed) {
    return details.empty() ? "" : fmt::format("      <system-out>{}</system-out>\n", details);
  }
  return fmt::format("      <{0} message=\"{1}\">{2}</{0}>\n",
                     test.result == TestResult::failed ? "failure" : "skipped",
                     xml_escaped(test.message), details);
}

}  // namespace

std::string to_junit(const TestSuite& suite) {
  const std::string name = xml_escaped(suite.name);
  std::string cases;
  double seconds = 0;
  for (const TestCase& test : suite.cases) {
    seconds += seconds_of(test);
    const std::string body = body_of(test);
    cases += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")", name,
                         xml_escaped(test.name), seconds_of(test));
    cases += body.empty() ? "/>\n" : ">\n" + body + "    </testcase>\n";
  }
  const auto count = [&](TestResult result) {
    return std::ranges::count(suite.cases, result, &TestCase::result);
  };
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="{0}" tests="{1}" failures="{2}" errors="0" time="{4:.3f}">
  <testsuite name="{0}" tests="{1}" failures="{2}" errors="0" skipped="{3}" time="{4:.3f}">
{5}  </testsuite>
</testsuites>
)",
      name, suite.cases.size(), count(TestResult::failed), count(TestResult::skipped), seconds,
      cases);
}

}  // namespace truestep::io
