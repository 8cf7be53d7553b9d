#pragma once

#include "truestep/oracle/judge/judge.h"
#include "truestep/oracle/report.h"

namespace truestep::oracle {

std::vector<Hazard> find_hazards(const Rule& rule, const Judge& judge, const Tally& tally);

/// Those of them that come of quantising the state.
std::vector<Hazard> codec_hazards(const Judge& judge);

}  // namespace truestep::oracle
