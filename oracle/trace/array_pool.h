#pragma once

// A file's arrays while they are bound to a rule, and which of them nothing has asked for.

#include <set>

#include "truestep/oracle/trace/trace.h"
#include "truestep/rules/dialects.h"

namespace truestep::oracle {

class ArrayPool {
 public:
  explicit ArrayPool(const io::Arrays& arrays);

  [[nodiscard]] const std::map<std::string, io::Array>& all() const { return arrays_; }
  [[nodiscard]] bool contains(const std::string& name) const { return arrays_.contains(name); }
  [[nodiscard]] const std::set<std::string>& unused() const { return unused_; }

  /// Null if there is none. The array then counts as used.
  const io::Array* take(const std::string& name);
  /// The same, and throws InputError unless it holds floating-point numbers.
  const io::Array* take_floats(const std::string& name);

  /// An array that is left over may be harmless, and gets a note. If it was meant to be judged, or
  /// looks like a setting, this throws InputError.
  void account_for_the_rest(const Dialect& dialect, std::vector<std::string>& notes);

 private:
  const std::map<std::string, io::Array>& arrays_;
  std::set<std::string> unused_;
};

}  // namespace truestep::oracle
