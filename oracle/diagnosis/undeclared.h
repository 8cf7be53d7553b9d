#pragma once

// Data that fail only in the arithmetic that was assumed for them are no grounds to accuse.

#include "truestep/oracle/diagnosis/diagnosis.h"
#include "truestep/oracle/trace/formats.h"

namespace truestep::oracle {

struct LooserProfile {
  std::string words;  ///< as a rule string has them
  std::string meaning;
  /// Every operation rounds to 16 bits. That envelope may be too wide to judge anything.
  bool rounds_each_operation = false;

  /// The rule with this profile.
  [[nodiscard]] Rule declared_in(Rule rule) const;
};

/// The profiles that honest optimizers have on parameters of this format, the tightest first.
std::vector<LooserProfile> looser_profiles(Format param);

bool declares_no_profile(const Rule& rule);

/// What to declare, if the traces that fail fit a looser profile. One that `claimed` declares is
/// never second-guessed.
std::optional<std::string> undeclared_profile(JudgedTraces traces, const Rule& claimed,
                                              const Diagnosis& diagnosis);

/// The same for one trace, whose file may also hold its numbers in a wider format.
std::optional<std::string> undeclared_arithmetic(const JudgedTrace& judged,
                                                 const std::optional<NarrowerDtype>& narrower,
                                                 const Diagnosis& diagnosis);

}  // namespace truestep::oracle
