#pragma once

#include <functional>

#include "truestep/oracle/probe/probe.h"

namespace truestep::oracle {

using Prober = std::function<Report(const ProbeOptions&)>;

/// Probes, and then again without the cases whose failure the options allow. What still fails is
/// new, and is the report. If the rest passes, the first report stands, and is ok.
Report with_known_failures(const ProbeOptions& options, const Prober& probe_with);

}  // namespace truestep::oracle
