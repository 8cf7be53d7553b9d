#pragma once

// A subject's runs, each judged.

#include <deque>

#include "truestep/oracle/probe/families.h"
#include "truestep/oracle/probe/probe.h"

namespace truestep::oracle {

struct ProbeRun {
  Script script;  ///< its `not_run` is set if the subject declined it
  Outcome outcome;
  std::optional<JudgedTrace> judged;
  bool broke = false;         ///< the subject crashed, hung or answered nonsense: see the fault
  bool shows_hazard = false;  ///< its script's

  [[nodiscard]] bool fails() const { return outcome.fault || (judged && judged->fails()); }
};

using ProbeRuns = std::deque<ProbeRun>;

Script first_steps(Script script, std::size_t count);

/// One tensor of the script, and one element of it unless `element` is empty.
Script part_of(Script script, std::size_t j, std::optional<std::size_t> element);

std::vector<ShapePattern> shapes_for(const Rule& rule, const ProbeOptions& options);

ProbeRun run_of(Subject& subject, Script script);

/// Every family in turn, until the subject breaks. `notes` gets what is worth knowing but no fault.
/// The subject is told `told_profile`, if there is one, in place of the rule's.
ProbeRuns run_families(Subject& subject, const Rule& rule, const ProbeOptions& options,
                       std::vector<std::string>& notes,
                       const std::optional<Profile>& told_profile = {});

/// The failing run, cut down in steps, tensors and elements for as long as it still fails.
ProbeRun shrunk(Subject& subject, const ProbeRun& failing);

}  // namespace truestep::oracle
