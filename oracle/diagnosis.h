#pragma once

#include "truestep/oracle/formats.h"
#include "truestep/oracle/rivals.h"

namespace truestep::oracle {

/// The cause of a failure in words. It names another rule only if the whole trace passes as that
/// rule; otherwise it says that the cause is unknown, and where the errors lie.
std::string diagnose(const Case& data, const Rule& rule, const Tally& tally, const Witness& first);

/// For a trace that fails the arithmetic that was assumed for it: what to declare instead, if it
/// fits another. A declared profile is never second-guessed.
std::optional<std::string> undeclared_arithmetic(const Case& data, const Rule& rule,
                                                 const std::optional<NarrowerDtype>& narrower);

}  // namespace truestep::oracle
