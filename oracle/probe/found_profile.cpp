#include "truestep/oracle/probe/found_profile.h"

#include <algorithm>

#include "truestep/oracle/diagnosis/search.h"

namespace truestep::oracle {
namespace {

// A profile that is too wide to judge the user's own settings would pass a subject that never moves
// there, on the strength of the loud ones.
bool fits_and_resolves(const ProbeRuns& runs, const LooserProfile& profile) {
  const Hypothesis looser = declaring(profile);
  return std::ranges::all_of(runs, [&](const ProbeRun& run) {
    if (run.script.purpose == Script::Purpose::own_settings)
      return run.judged && run.judged->supposing(looser).assessment.passes();
    return !run.judged || !run.judged->rejects(looser);
  });
}

/// Each way for the elements to round, with each way for an iteration to.
std::vector<LooserProfile> profiles_to_try(const Rule& rule, Format format) {
  std::vector<LooserProfile> of_elements{{}}, all;
  if (info(format).bytes == 2 && declares_no_profile(rule))
    std::ranges::copy(looser_profiles(format), std::back_inserter(of_elements));
  for (const LooserProfile& profile : of_elements) {
    if (!profile.words.empty()) all.push_back(profile);
    for (const LooserIteration& iteration : looser_iterations(profile.declared_in(rule), format)) {
      if (!iteration.is_too_wide()) all.emplace_back(profile).iteration = iteration;
    }
  }
  return all;
}

}  // namespace

// The profile decides which cases there are, such as those of the rounding family, so the subject
// is run again. It is told no profile, as before: one that is told may round in another way.
std::optional<FoundProfile> find_profile(Subject& subject, const Rule& rule,
                                         const ProbeOptions& options, const ProbeRuns& runs) {
  const auto has_a_fault = [](const ProbeRun& run) { return run.outcome.fault.has_value(); };
  if (!options.only.empty() || std::ranges::none_of(runs, &ProbeRun::fails) ||
      std::ranges::any_of(runs, has_a_fault))
    return std::nullopt;
  for (const LooserProfile& profile : profiles_to_try(rule, options.format)) {
    if (!fits_and_resolves(runs, profile)) continue;
    FoundProfile found{profile, profile.declared_in(rule)};
    found.runs = run_families(subject, found.rule, options, found.notes, rule.profile);
    if (std::ranges::none_of(found.runs, &ProbeRun::fails)) return found;
  }
  return std::nullopt;
}

std::optional<LooserProfile> profile_beside_a_fault(const Rule& rule, const ProbeOptions& options,
                                                    const ProbeRuns& runs) {
  if (info(options.format).bytes != 2 || !declares_no_profile(rule) || rule.orthogonalises())
    return std::nullopt;
  const auto is_outside = [](const ProbeRun& run) { return run.judged && run.judged->fails(); };
  const std::vector<LooserProfile> profiles = looser_profiles(options.format);
  std::optional<LooserProfile> best;
  auto fewest = std::ranges::count_if(runs, is_outside);
  for (const LooserProfile& profile : profiles) {
    const auto left = std::ranges::count_if(runs, [&](const ProbeRun& run) {
      return is_outside(run) && run.judged->rejects(declaring(profile));
    });
    if (2 * left <= fewest && left < fewest) std::tie(best, fewest) = std::pair(profile, left);
  }
  if (best) return best;
  const LooserProfile& usual =
      *std::ranges::find_if(profiles, &LooserProfile::rounds_each_operation);
  return one_fault_fits_the_first_failure(judged_under(usual, runs)) ? std::optional(usual)
                                                                     : std::nullopt;
}

bool one_fault_fits_the_first_failure(const ProbeRuns& runs) {
  const auto first = std::ranges::find_if(runs, &ProbeRun::fails);
  return first != runs.end() && first->judged &&
         search_catalogue(std::array{&*first->judged}, {}).extent == Extent::everything;
}

ProbeRuns judged_under(const LooserProfile& profile, const ProbeRuns& runs) {
  ProbeRuns again = runs;
  for (ProbeRun& run : again) {
    run.script.told_profile = run.script.rule.profile;
    run.script.rule = profile.declared_in(run.script.rule);
    run.outcome.rule = profile.declared_in(run.outcome.rule);
    if (run.judged) run.judged.emplace(run.judged->supposing(declaring(profile)));
  }
  return again;
}

}  // namespace truestep::oracle
