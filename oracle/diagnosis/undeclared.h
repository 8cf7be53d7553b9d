#pragma once

// Data that fail only in the arithmetic that was assumed for them are no grounds to accuse.

#include "truestep/oracle/diagnosis/diagnosis.h"
#include "truestep/oracle/trace/formats.h"

namespace truestep::oracle {

/// The arithmetic of a Newton-Schulz iteration. What is unset stays as the rule has it.
struct LooserIteration {
  std::optional<Format> format;
  std::optional<IterationRounding> rounding;

  /// It admits a wrong coefficient, so nothing passes under it unasked.
  [[nodiscard]] bool is_too_wide() const { return rounding == IterationRounding::any; }
  [[nodiscard]] std::string words() const;
  void declare_in(Profile& profile) const;
};

/// float32, and then 16 bits from this rounding on.
std::vector<LooserIteration> iterations_from(IterationRounding first, bool names_bfloat16);

/// Those that an honest optimizer may have where the rule does not say, the tightest first.
std::vector<LooserIteration> looser_iterations(const Rule& rule, Format param);

struct LooserProfile {
  std::string words;  ///< as a rule string has them
  std::string meaning;
  /// Every operation rounds to 16 bits. That envelope may be too wide to judge anything.
  bool rounds_each_operation = false;
  LooserIteration iteration;

  [[nodiscard]] std::string all_words() const;

  /// The rule with this profile.
  [[nodiscard]] Rule declared_in(Rule rule) const;
};

Hypothesis declaring(const LooserProfile& profile);

/// The profiles that honest optimizers have on parameters of this format, the tightest first.
std::vector<LooserProfile> looser_profiles(Format param);

/// A codec and an iteration do not count.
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
