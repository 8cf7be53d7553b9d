#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "truestep/properties/implementation.h"

namespace truestep::cli {

/// The values of --rule, --dtype, --timeout, and of what names a subject.
struct SubjectArguments {
  std::optional<std::string> rule, builtin, dtype, library;
  std::optional<std::vector<std::string>> command;  ///< the words after --
  double timeout = 10;

  [[nodiscard]] bool names_one() const { return builtin || library || command; }
  /// The words that may be files, which no output may replace.
  [[nodiscard]] std::vector<std::string> files() const {
    return library ? std::vector{*library} : command.value_or(std::vector<std::string>());
  }
};

/// What those arguments name. Throws InputError if they contradict each other.
class ChosenSubject {
 public:
  enum class Need : std::uint8_t {
    nothing,  ///< the exact reference will do
    a_subject,
    a_subject_of_any_rule,
  };

  explicit ChosenSubject(const SubjectArguments& arguments, Need need = Need::nothing);

  [[nodiscard]] const properties::Implementation& implementation() const { return implementation_; }
  /// The CPU kernels, unless the arguments name another subject or the build has none.
  [[nodiscard]] Subject* kernels() const { return kernels_.get(); }
  /// The arguments again, each after a space, quoted for a shell.
  [[nodiscard]] const std::string& arguments() const { return arguments_; }

 private:
  void choose_builtin(const SubjectArguments& arguments, bool needs_a_subject);
  void choose_external(const SubjectArguments& arguments);

  std::unique_ptr<Subject> subject_, kernels_;
  properties::Implementation implementation_;
  std::string arguments_;
};

}  // namespace truestep::cli
