#include "truestep/cli/subjects.h"

#include <algorithm>
#include <array>

#include "truestep/fast/cpu/step.h"
#include "truestep/fast/cuda/emulated.h"
#include "truestep/reference/reference_subject.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/rule_values.h"

namespace truestep::cli {
namespace {

constexpr std::array<std::string_view, 3> kBuiltins{"reference", "cpu", "cuda"};

std::unique_ptr<Subject> cpu_kernels() {
#if TRUESTEP_CPU
  return fast::cpu::make_subject();
#else
  return nullptr;
#endif
}

std::string_view builtin_named(const std::string& name) {
  try {
    return kBuiltins[rule_values::choice(name, kBuiltins)];
  } catch (const InputError& error) {
    throw InputError(std::string("in --builtin: ") + error.what());
  }
}

}  // namespace

ChosenSubject::ChosenSubject(const SubjectArguments& arguments) {
  if (arguments.rule) {
    implementation_.rule = parse_rule(*arguments.rule);
    arguments_ += " --rule '" + to_string(*implementation_.rule) + "'";  // it has no quotes in it
  }
  const std::string_view builtin = builtin_named(arguments.builtin.value_or("reference"));
  if (arguments.builtin) arguments_ += " --builtin " + std::string(builtin);
  if (arguments.dtype) {
    implementation_.format = parse_format(*arguments.dtype);
    arguments_ += " --dtype " + to_string(implementation_.format);
  }

  if (builtin == "cpu") {
    subject_ = cpu_kernels();
    if (!subject_) throw InputError("this truestep was built without the CPU kernels");
  } else if (builtin == "cuda") {
    subject_ = fast::cuda::make_emulated_subject();
  } else if (arguments.dtype) {
    subject_ = reference::make_subject();
  } else if (implementation_.rule && implementation_.rule->profile != Profile{}) {
    throw InputError("the reference is exact, so a rule with an arithmetic profile needs --dtype");
  }
  if (subject_ &&
      std::ranges::count(subject_->capabilities().formats, implementation_.format) == 0) {
    throw InputError(subject_->name() + " has no " + to_string(implementation_.format));
  }
  implementation_.subject = subject_.get();
  if (!arguments.builtin) kernels_ = cpu_kernels();
}

}  // namespace truestep::cli
