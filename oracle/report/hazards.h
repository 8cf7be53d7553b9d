#pragma once

#include "truestep/oracle/judge/judge.h"
#include "truestep/oracle/report.h"

namespace truestep::oracle {

std::vector<Hazard> find_hazards(const Rule& rule, const Judge& judge, const Tally& tally);

}  // namespace truestep::oracle
