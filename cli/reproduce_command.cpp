#include "truestep/cli/commands.h"
#include "truestep/cli/progress.h"
#include "truestep/properties/report.h"
#include "truestep/rules/text.h"

namespace truestep::cli {

Outcome reproduce(const ReproduceArguments& arguments, bool json) {
  if (!arguments.id) {
    std::vector<std::string> ids;
    for (const properties::Claim& claim : properties::all_claims()) {
      if (claim.demonstration.run) ids.push_back(claim.id);
    }
    throw InputError("name what to reproduce: " + join(ids, ", "));
  }
  const properties::Claim& claim = properties::find_claim(*arguments.id);
  const ChosenSubject subject(arguments.subject);
  require_writable(arguments.figure, arguments.subject.files());
  const properties::Reproduction shown =
      reproduce(claim, {.implementation = subject.implementation(),
                        .steps = arguments.steps,
                        .seed = static_cast<std::uint64_t>(arguments.seed),
                        .kernels = subject.kernels(),
                        .progress = terminal_progress()});
  write_figure(arguments.figure, shown.plot);
  return {json ? to_json(claim, shown) + "\n" : to_text(shown),
          static_cast<Exit>(exit_code(shown.verdict()))};
}

}  // namespace truestep::cli
