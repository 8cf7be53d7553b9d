#pragma once

// A Coq file that proves a failure. proofs-notes/certificates.md says what it states.

#include <string>

#include "truestep/oracle/witness/replay.h"

namespace truestep::oracle {

/// Why the witness can have no certificate, as a clause. Empty if it can.
std::string obstacle_to_a_certificate(const Replay& replay);

std::string certificate_of(const Replay& replay);

}  // namespace truestep::oracle
