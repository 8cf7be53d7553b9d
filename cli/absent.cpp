// What a partial command has in place of the parts that it is linked without. The definitions are
// weak, so a part that is there replaces them. The whole command does not have this file.

#include "truestep/cli/commands.h"
#include "truestep/cli/kernels.h"
#include "truestep/rules/error.h"

namespace truestep::cli {
namespace {

[[noreturn]] void absent(const std::string& part) {
  throw InputError("this program was linked without " + part + "; use ./run, which builds it");
}

}  // namespace

[[gnu::weak]] std::unique_ptr<Subject> cpu_kernels() { absent("the CPU kernels"); }
[[gnu::weak]] std::unique_ptr<Subject> emulated_cuda_kernels() { absent("the CUDA kernels"); }
[[gnu::weak]] Outcome solve(const SolveArguments&, bool) { absent("solve"); }
[[gnu::weak]] Outcome claims(const ClaimsArguments&, bool) { absent("claims"); }
[[gnu::weak]] Outcome reproduce(const ReproduceArguments&, bool) { absent("reproduce"); }
[[gnu::weak]] Outcome refute(const RefuteArguments&, bool) { absent("refute"); }

}  // namespace truestep::cli
