#pragma once

#include "truestep/oracle/probe/runs.h"

namespace truestep::oracle {

/// Gives the report its verdict, causes and witness, where at least one run fails.
void explain_failure(Subject& subject, const Rule& rule, const ProbeOptions& options,
                     const ProbeRuns& runs, Report& report);

/// Gives the report the plot of this run, which was judged.
void plot(const ProbeRun& run, Report& report);

}  // namespace truestep::oracle
