#pragma once

// A small part of a failing run, which `check` replays with the cause that the whole run has.

#include "truestep/oracle/diagnosis/diagnosis.h"

namespace truestep::oracle {

/// The causes that a saved case names, unless it is checked as another rule than it was saved with.
std::optional<std::vector<Cause>> saved_causes(const io::Arrays& arrays, const Rule& rule);

/// The options with which `check` diagnoses these arrays, which must outlive them.
DiagnosisOptions options_for_a_file(const io::Arrays& arrays, const Rule& rule,
                                    const JudgeOptions& options);

/// The first of the parts whose replay confirms these causes, with them in its metadata. Some take
/// several runs to see: then it is the first part, whose replay has them as evidence alone.
io::Arrays case_to_save(const std::vector<std::function<io::Arrays()>>& parts,
                        const std::vector<Cause>& causes);

}  // namespace truestep::oracle
