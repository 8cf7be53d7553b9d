#pragma once

#include "truestep/oracle/diagnosis/undeclared.h"
#include "truestep/oracle/probe/runs.h"

namespace truestep::oracle {

/// A whole probe that is judged under a profile which the rule does not declare.
struct FoundProfile {
  LooserProfile profile;
  Rule rule;  ///< with the profile
  ProbeRuns runs;
  std::vector<std::string> notes;
};

/// For 16-bit weights or an iteration, where the rule declares no profile and `runs` are outside:
/// the tightest profile under which no case fails, and the steps at the rule's own settings are
/// still resolved. Whether the cases then rule out the siblings is left to the caller.
std::optional<FoundProfile> find_profile(Subject& subject, const Rule& rule,
                                         const ProbeOptions& options, const ProbeRuns& runs);

ProbeRuns judged_under(const LooserProfile& profile, const ProbeRuns& runs);

/// A quick sign that a whole diagnosis, which is slow when it finds nothing, may find a cause.
bool one_fault_fits_the_first_failure(const ProbeRuns& runs);

/// For a 16-bit subject whose own rounding may drown a fault: a profile that clears most of the
/// failing runs, or under which one fault fits.
std::optional<LooserProfile> profile_beside_a_fault(const Rule& rule, const ProbeOptions& options,
                                                    const ProbeRuns& runs);

}  // namespace truestep::oracle
