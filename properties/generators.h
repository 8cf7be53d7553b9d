#pragma once

#include <rapidcheck.h>

#include <mutex>
#include <ostream>

#include "truestep/properties/claim.h"
#include "truestep/properties/draw.h"

namespace truestep::properties {

/// RapidCheck keeps its state in plain statics.
inline std::mutex rapidcheck_mutex;

/// Cases that meet the claim's hypotheses and that the implementation can run.
/// Throws Unsupported, with the reason, if the claim is not about it or has no generator.
rc::Gen<Case> cases_for(const Claim& claim, const Implementation& implementation = {});

/// How RapidCheck and GoogleTest print a witness.
inline std::ostream& operator<<(std::ostream& out, const Case& instance) {
  return out << to_string(instance);
}

}  // namespace truestep::properties
