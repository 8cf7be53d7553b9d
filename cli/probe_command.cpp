#include <unistd.h>

#include <fstream>
#include <iostream>

#include "truestep/cli/commands.h"
#include "truestep/cli/progress.h"
#include "truestep/oracle/probe/probe.h"
#include "truestep/oracle/subjects/callback.h"
#include "truestep/oracle/subjects/process.h"

namespace truestep::cli {

Outcome probe(const ProbeArguments& arguments, bool json) {
  const ChosenSubject chosen(arguments.subject, ChosenSubject::Need::a_subject);
  const properties::Implementation& implementation = chosen.implementation();
  require_writable(arguments.files, arguments.subject.files());
  std::vector<ShapePattern> shapes;
  std::ranges::transform(arguments.shapes, std::back_inserter(shapes), parse_shape);
  return deliver(oracle::probe(*implementation.subject, implementation.rule.value(),
                               {implementation.format, static_cast<std::uint64_t>(arguments.seed),
                                arguments.huge, arguments.only, arguments.files.need_evidence(),
                                terminal_progress(), shapes, arguments.files.allow}),
                 arguments.files, json);
}

Outcome serve(const std::string& library) {
  // What the library prints goes to standard error, so that it cannot pass for an answer.
#ifdef __APPLE__
  const std::string descriptors = "/dev/fd/";
#else
  const std::string descriptors = "/proc/self/fd/";
#endif
  std::ofstream answers(descriptors + std::to_string(dup(STDOUT_FILENO)), std::ios::app);
  if (!answers || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
    throw InputError("standard output must be a pipe or a file");
  std::ios::sync_with_stdio(false);
  oracle::serve(*oracle::library_subject(library), std::cin, answers);
  return {};
}

}  // namespace truestep::cli
