#pragma once

#include <string>

namespace truestep::oracle {

/// A fault that the data confirm.
struct Cause {
  std::string id;  ///< kind/detail, and stable: docs/causes.md lists them
  std::string text;
  /// Where a rule string can say what the optimizer computes: nothing is outside under this one.
  std::string rule;

  bool operator==(const Cause&) const = default;
};

}  // namespace truestep::oracle
