#pragma once

// The families of cases. docs/probe.md says what each is for.

#include "truestep/oracle/probe/inputs.h"

namespace truestep::oracle {

/// A way in which the options family departs from the user's rule.
struct Variation {
  std::string name;    ///< "amsgrad", "no-momentum"
  std::string clause;  ///< "amsgrad is on"
  /// A subject that was written for the user's rule alone may not have it.
  bool is_optional = false;
  std::function<void(Rule&)> apply, undo;
};

/// What a family's scripts are made from.
struct ProbeContext {
  ScriptMaker maker{Format::float32, 1};
  Rule rule;  ///< the user's
  Rule loud;
  Capabilities can;
  bool huge = false;
  /// Optional variations that the subject has followed, alone and in each pair.
  std::vector<Variation> followed;

  [[nodiscard]] Settings loud_settings(LoudValues value_of) const {
    Settings settings = oracle::loud(rule, value_of).settings;
    for (const Setting setting : can.fixed) settings[setting] = rule.settings[setting];
    return settings;
  }
};

using Scripts = std::vector<Script>;

Scripts formula_family(const ProbeContext& context);
Scripts options_family(const ProbeContext& context);
Scripts matrices_family(const ProbeContext& context);
Scripts blocks_family(const ProbeContext& context);
Scripts range_family(const ProbeContext& context);
Scripts branches_family(const ProbeContext& context);
Scripts sizes_family(const ProbeContext& context);
Scripts storage_family(const ProbeContext& context);
Scripts lists_family(const ProbeContext& context);
Scripts long_family(const ProbeContext& context);
Scripts events_family(const ProbeContext& context);
Scripts resume_family(const ProbeContext& context);
Scripts all_options_family(const ProbeContext& context);
Scripts repeats_family(const ProbeContext& context);
Scripts rounding_family(const ProbeContext& context);
Scripts huge_family(const ProbeContext& context);

/// Why a family cannot run: the subject has not opted in to the capability with this name.
std::string lacks(const std::string& capability);
/// The same, for what only PyTorch has.
inline constexpr const char* kOnlyPyTorch = "only a PyTorch optimizer, from Python, gets this case";

/// Libraries refuse these.
bool is_contradictory(const Rule& rule);

/// Whether so many tensors, or steps, of the subject's smallest shape are too much for one case.
bool is_too_much(const ProbeContext& context, std::size_t count);

/// Gives every step a loss scale.
void scale_gradients(Script& script);

/// Numbers that are 2 to this power larger or smaller are far from the usual, yet well in range.
constexpr int far_exponent(Format format) { return format == Format::float16 ? 4 : 12; }

/// A comparison, a sign, min, max or clamp.
bool has_a_branch(const formula::Formula& typed);

/// It may then do one thing to a vector and another to a matrix.
bool reads_the_rank(const Rule& rule);

/// Whether it orthogonalises matrices, and steps the vectors that it takes in another way.
bool routes_vectors(const ProbeContext& context);

Rule with_setting(Rule rule, Setting setting, const Number& value);

/// Each pair of variations is run, and each set of them may be missing.
inline constexpr std::size_t kMostVariations = 10;

/// A script of that family is named for its variations, with "+" between them.
std::vector<Variation> variations_of(const Rule& rule);

Rule varied(Rule rule, const std::vector<Variation>& chosen);

/// Other data and settings, for a variation whose effect the options family does not bring out.
Scripts further_runs_of(const ProbeContext& context, const Variation& variation);

}  // namespace truestep::oracle
