#pragma once

#include <memory>
#include <optional>
#include <string>

#include "truestep/properties/implementation.h"

namespace truestep::cli {

/// The values of --rule, --builtin and --dtype.
struct SubjectArguments {
  std::optional<std::string> rule, builtin, dtype;
};

/// What those arguments name. Throws InputError if they contradict each other.
class ChosenSubject {
 public:
  explicit ChosenSubject(const SubjectArguments& arguments);

  [[nodiscard]] const properties::Implementation& implementation() const { return implementation_; }
  /// The CPU kernels, unless the arguments ask for the reference or the build has none.
  [[nodiscard]] Subject* kernels() const { return kernels_.get(); }
  /// The arguments again, each after a space, quoted for a shell.
  [[nodiscard]] const std::string& arguments() const { return arguments_; }

 private:
  std::unique_ptr<Subject> subject_, kernels_;
  properties::Implementation implementation_;
  std::string arguments_;
};

}  // namespace truestep::cli
