#pragma once

#include "truestep/io/figures/figure.h"
#include "truestep/oracle/judge/case.h"

namespace truestep::oracle {

/// The largest error by step, by index and by the gradient's size, in units of what is allowed. A
/// large trace is plotted from its sample.
io::Figure error_plot(const Case& data, const Rule& rule);

}  // namespace truestep::oracle
