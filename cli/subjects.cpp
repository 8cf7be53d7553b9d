#include "truestep/cli/subjects.h"

#include <algorithm>
#include <array>
#include <filesystem>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "truestep/cli/kernels.h"
#include "truestep/oracle/subjects/process.h"
#include "truestep/reference/reference_subject.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/rule_values.h"
#include "truestep/rules/shell_word.h"

namespace truestep::cli {
namespace {

constexpr std::array<std::string_view, 3> kBuiltins{"reference", "cpu", "cuda"};

std::string_view builtin_named(const std::string& name) {
  try {
    return kBuiltins[rule_values::choice(name, kBuiltins)];
  } catch (const InputError& error) {
    throw InputError(std::string("in --builtin: ") + error.what());
  }
}

std::string own_path() {
#ifdef __APPLE__
  std::array<char, 4096> path{};
  std::uint32_t size = path.size();
  _NSGetExecutablePath(path.data(), &size);
  return path.data();
#else
  return std::filesystem::read_symlink("/proc/self/exe");
#endif
}

}  // namespace

ChosenSubject::ChosenSubject(const SubjectArguments& arguments, Need need) {
  const bool is_external = arguments.library || arguments.command;
  if ((arguments.builtin && is_external) || (arguments.library && arguments.command)) {
    throw InputError("name one subject: --builtin, --library or -- COMMAND");
  }
  if (need != Need::nothing && !arguments.names_one()) {
    throw InputError("name a subject: --builtin cpu, --library FILE.so or -- COMMAND");
  }
  if (arguments.rule) {
    implementation_.rule = parse_rule(*arguments.rule);
    arguments_ += " --rule" + shell_word(to_string(*implementation_.rule));
  } else if (need == Need::a_subject || (is_external && need == Need::nothing)) {
    throw InputError("say which rule the subject claims: add --rule torch.adamw or the like");
  }
  if (arguments.dtype) {
    implementation_.format = parse_format(*arguments.dtype);
    arguments_ += " --dtype " + to_string(implementation_.format);
  }
  is_external ? choose_external(arguments) : choose_builtin(arguments, need != Need::nothing);
  implementation_.subject = subject_.get();
  if (!arguments.names_one()) kernels_ = cpu_kernels();
}

void ChosenSubject::choose_builtin(const SubjectArguments& arguments, bool needs_a_subject) {
  const std::string_view builtin = builtin_named(arguments.builtin.value_or("reference"));
  if (arguments.builtin) arguments_ += " --builtin " + std::string(builtin);
  if (builtin == "cpu") {
    subject_ = cpu_kernels();
    if (!subject_) throw InputError("this truestep was built without the CPU kernels");
  } else if (builtin == "cuda") {
    subject_ = emulated_cuda_kernels();
  } else if (arguments.dtype || needs_a_subject) {
    subject_ = reference::make_subject();
  } else if (implementation_.rule && adds_a_profile(*implementation_.rule)) {
    throw InputError("the reference is exact, so a rule with an arithmetic profile needs --dtype");
  }
  if (subject_ &&
      std::ranges::count(subject_->capabilities().formats, implementation_.format) == 0) {
    throw InputError(subject_->name() + " has no " + to_string(implementation_.format));
  }
}

// A library is served by a second truestep, so that its crash or hang is that process's alone.
void ChosenSubject::choose_external(const SubjectArguments& arguments) {
  if (!(arguments.timeout > 0)) throw InputError("--timeout must be a number of seconds");
  if (arguments.command && arguments.command->empty())
    throw InputError("there is no command after --");
  arguments_ += arguments.library ? " --library" : " --";
  for (const std::string& word : arguments.files()) arguments_ += shell_word(word);
  subject_ = oracle::process_subject(
      arguments.command.value_or(std::vector<std::string>{
          own_path(), "serve", "--library=" + arguments.library.value_or("")}),
      arguments.timeout);
}

}  // namespace truestep::cli
