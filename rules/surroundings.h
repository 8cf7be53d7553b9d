#pragma once

// What a training job puts around a named rule: clipping, decay through the gradient, a schedule, a
// mask on the decay, and lazy rows. They become lines of its formula.

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "truestep/rules/dialects.h"

namespace truestep {

struct Surroundings {
  /// By their keys in a rule string, such as clip_global_norm.
  std::map<std::string, Number> settings;
  /// lr falls along a line, and not half a cosine wave.
  bool is_linear = false;
  /// lr falls only at the end of each lr_period.
  bool is_staircase = false;
  /// lr falls by lr_factor after each of these numbers of steps.
  std::vector<std::int64_t> milestones;
  /// Rows without a gradient are left as they are.
  bool is_lazy = false;
  /// What a lazy rule steps even so: x, or the names of state. No rule string says this.
  std::set<std::string> never_lazy;

  [[nodiscard]] bool has(const std::string& key) const { return settings.contains(key); }
  /// The words of a rule string for all but the settings.
  [[nodiscard]] std::map<std::string, std::string> choices() const;
};

/// Whether its clipping adds 1e-6 to the norm, as PyTorch's clip_grad_norm_ does.
bool guards_its_clipping(const Dialect& dialect);

bool is_a_surrounding(std::string_view key);
/// Without their other spellings.
std::vector<std::string> surrounding_keys();

/// Takes them out of a rule string's words, except for keys that are the dialect's own.
Surroundings take_surroundings(std::vector<std::string>& words, const Dialect& dialect);

/// Throws InputError if the rule lacks what they act on.
Rule surrounded(Rule rule, const Surroundings& around);

}  // namespace truestep
