#include "truestep/oracle/probe/found_profile.h"

#include <algorithm>

namespace truestep::oracle {
namespace {

// A profile that is too wide to judge the user's own settings would pass a subject that never moves
// there, on the strength of the loud ones.
bool fits_and_resolves(const ProbeRuns& runs, const LooserProfile& profile) {
  const Hypothesis declaring{
      .apply = [&](Rule& rule, Trace& /*trace*/) { rule = profile.declared_in(rule); }};
  return std::ranges::all_of(runs, [&](const ProbeRun& run) {
    if (run.script.purpose == Script::Purpose::own_settings)
      return run.judged && run.judged->supposing(declaring).assessment.passes();
    return !run.judged || !run.judged->rejects(declaring);
  });
}

}  // namespace

// The profile decides which cases there are, such as those of the rounding family, so the subject
// is run again. It is told no profile, as before: one that is told may round in another way.
std::optional<FoundProfile> find_profile(Subject& subject, const Rule& rule,
                                         const ProbeOptions& options, const ProbeRuns& runs) {
  const auto has_a_fault = [](const ProbeRun& run) { return run.outcome.fault.has_value(); };
  if (info(options.format).bytes != 2 || !declares_no_profile(rule) || !options.only.empty() ||
      std::ranges::none_of(runs, &ProbeRun::fails) || std::ranges::any_of(runs, has_a_fault))
    return std::nullopt;
  for (const LooserProfile& profile : looser_profiles(options.format)) {
    if (!fits_and_resolves(runs, profile)) continue;
    FoundProfile found{profile, profile.declared_in(rule)};
    found.runs = run_families(subject, found.rule, options, found.notes, rule.profile);
    if (std::ranges::none_of(found.runs, &ProbeRun::fails)) return found;
  }
  return std::nullopt;
}

}  // namespace truestep::oracle
