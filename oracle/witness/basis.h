#pragma once

// What the envelope's proof covers. proofs-notes/envelope.md has the theorem.

#include <set>
#include <string>

#include "truestep/oracle/witness/replay.h"

namespace truestep::oracle {

/// What a judgement leans on that is derived and tested, but not proved. Each is a noun phrase.
using Unproved = std::set<std::string>;

/// The theorem takes their bounds as a hypothesis.
inline constexpr const char* kSumsOverElements = "sums over elements";
/// In the theorem nothing overflows, so it says little against an infinity or a NaN.
inline constexpr const char* kOverflow = "the guards against overflow";
inline constexpr const char* kBiasTest = "the bias test";

/// For every step of every tensor.
Unproved unproved_in(const Judge& judge);
/// For the steps that the witness depends on.
Unproved unproved_in(const Replay& replay);

}  // namespace truestep::oracle
