#pragma once

// Test results for a CI server, as plain data.

#include <cstdint>
#include <string>
#include <vector>

namespace truestep::io {

enum class TestResult : std::uint8_t { passed, failed, skipped };

struct TestCase {
  std::string name;
  TestResult result = TestResult::passed;
  std::string message;  ///< why it failed or was skipped, in one line
  std::string details;
  double seconds = 0;
};

struct TestSuite {
  std::string name;
  std::vector<TestCase> cases;
};

/// JUnit XML.
std::string to_junit(const TestSuite& suite);

}  // namespace truestep::io
