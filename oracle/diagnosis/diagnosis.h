#pragma once

#include "truestep/oracle/diagnosis/judged_trace.h"
#include "truestep/oracle/trace/formats.h"

namespace truestep::oracle {

struct Diagnosis {
  std::string text;
  std::vector<std::string> also_fits;  ///< other causes of the same kind that the data allow
};

/// How the text of a diagnosis begins that found no cause.
inline constexpr const char* kNoCause =
    "unknown, since no other rule, step count, setting or arithmetic fits; ";

/// The cause in words, where at least one trace fails. A cause is stated only if the envelope
/// confirms it; otherwise the text says that it is unknown, and gives the evidence.
Diagnosis diagnose(JudgedTraces traces);

/// For traces that fail the arithmetic that was assumed for them: what to declare instead, if
/// they fit a looser one. A declared profile is never second-guessed.
std::optional<std::string> looser_profile(JudgedTraces traces);

/// The same for one trace, whose file may also hold its numbers in a wider format.
std::optional<std::string> undeclared_arithmetic(const JudgedTrace& judged,
                                                 const std::optional<NarrowerDtype>& narrower);

}  // namespace truestep::oracle
