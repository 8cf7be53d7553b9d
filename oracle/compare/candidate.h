#pragma once

#include "truestep/oracle/compare/confirmation.h"
#include "truestep/oracle/variants/fit.h"

namespace truestep::oracle {

/// One dialect under one choice of options, and the first run as it reads it.
class Candidate {
 public:
  /// Throws InputError if the first run is no trace of this rule.
  Candidate(const Rule& given, Confirmation& runs);

  Rule defaults;
  Trace trace;
  std::optional<SettingsFit> fit;  ///< none if the rule needs whole tensors, and they are large
  std::vector<Setting> open;       ///< the settings that it takes, and the trace does not give
  std::optional<Rule> match;

  [[nodiscard]] std::vector<Setting> lr_if_open() const;
  /// Tries the hint's settings, and then the defaults with any lr.
  void try_plain_settings(const std::optional<Rule>& hint);
  /// Frees one setting after another, each time the one that helps most, until the runs pass.
  void free_settings(const Rule& estimate);

 private:
  [[nodiscard]] std::optional<Trace> sample_to_fit(const Rule& rule) const;
  [[nodiscard]] bool is_confirmed(const Rule& rule) const;
  bool settle(const Rule& fitted, const std::vector<Setting>& free);
  [[nodiscard]] Rule without_unseen_terms(Rule rule) const;

  Confirmation* runs_;
};

/// A fit whose cost is above this is not worth judging. That saves time, and decides nothing.
inline constexpr double kHopelessCost = 1e4;

/// `rule`, with the values that `from` has for these of its settings under the same names.
Rule with_settings_of(const Rule& from, Rule rule, const std::vector<Setting>& settings);

}  // namespace truestep::oracle
