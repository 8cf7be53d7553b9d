#pragma once

// A subject's runs, each judged.

#include <deque>

#include "truestep/oracle/probe/families.h"
#include "truestep/oracle/probe/probe.h"

namespace truestep::oracle {

struct Take {
  Script script;  ///< its `not_run` is set if the subject declined it
  Performance performance;
  std::optional<Exhibit> exhibit;
  bool broke = false;  ///< the subject crashed, hung or answered nonsense: see the fault

  [[nodiscard]] bool fails() const {
    return !performance.fault.empty() || (exhibit && exhibit->fails());
  }
};

using Takes = std::deque<Take>;

Take take_of(Subject& subject, Script script);

/// Every family in turn, until the subject breaks. `notes` gets what is worth knowing but no fault.
Takes run_families(Subject& subject, const Rule& rule, const ProbeOptions& options,
                   std::vector<std::string>& notes);

/// The failing take, cut down in steps, tensors and elements for as long as it still fails.
Take shrunk(Subject& subject, const Take& failing);

}  // namespace truestep::oracle
