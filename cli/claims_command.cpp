#include <fmt/format.h>

#include <algorithm>

#include "truestep/cli/commands.h"
#include "truestep/cli/progress.h"
#include "truestep/io/atomic_file.h"
#include "truestep/properties/report.h"

namespace truestep::cli {
namespace {

using properties::Claim;
using properties::Result;

std::vector<const Claim*> named_claims(const std::vector<std::string>& ids) {
  std::vector<const Claim*> claims;
  for (const std::string& id : ids) {
    const Claim* claim = &properties::find_claim(id);
    if (std::ranges::count(claims, claim) == 0) claims.push_back(claim);
  }
  if (!ids.empty()) return claims;
  for (const Claim& claim : properties::all_claims()) claims.push_back(&claim);
  return claims;
}

}  // namespace

Outcome claims(const ClaimsArguments& arguments, bool json) {
  const std::vector<const Claim*> chosen = named_claims(arguments.ids);
  if (arguments.markdown && json) throw InputError("choose one of --markdown and --json");
  if (arguments.markdown) return {list_as_markdown(chosen)};
  if (arguments.list) return {json ? list_as_json(chosen) + "\n" : list_as_text(chosen)};
  const ChosenSubject subject(arguments.subject);
  if (arguments.junit) require_writable("--junit", *arguments.junit);

  properties::SuiteReport report{
      .options = {subject.implementation(), static_cast<std::uint64_t>(arguments.seed),
                  arguments.cases, subject.kernels(), terminal_progress()},
      .replay_arguments = fmt::format(" --seed {} --cases {}{}", arguments.seed, arguments.cases,
                                      subject.arguments())};
  report.outcomes = check_claims(chosen, report.options);
  if (arguments.junit) io::write_text(*arguments.junit, to_junit(to_test_suite(report)));
  return {json ? to_json(report) + "\n" : to_text(report, !arguments.ids.empty()),
          report.count(Result::violated) > 0    ? Exit::fail
          : report.count(Result::confirmed) > 0 ? Exit::ok
                                                : Exit::inconclusive};
}

}  // namespace truestep::cli
