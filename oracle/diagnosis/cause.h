#pragma once

#include <string>
#include <vector>

namespace truestep::oracle {

/// A fault that the data confirm.
struct Cause {
  std::string id;  ///< kind/detail, and stable: docs/causes.md lists them
  std::string text;
  /// Where a rule string can say what the optimizer computes: nothing is outside under this one.
  std::string rule;
  /// Of a formula's text, if the fault is in one line; and what the optimizer has in its place.
  int line = 0;
  std::vector<std::string> instead{};

  bool operator==(const Cause&) const = default;
};

}  // namespace truestep::oracle
