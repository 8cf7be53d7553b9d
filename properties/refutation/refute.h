#pragma once

// A convex problem on which a rule goes the wrong way. docs/refute.md says what is shown.

#include "truestep/io/figures/figure.h"
#include "truestep/properties/refutation/period_search.h"
#include "truestep/properties/refutation/spike_search.h"

namespace truestep::properties {

struct RefuteOptions {
  /// Only independent gradients are tried. Otherwise they are if no period is found.
  bool random = false;
  std::uint64_t seed = 1;
  Progress progress;
};

struct Refutation {
  Rule rule;  ///< with an lr
  std::uint64_t seed = 1;
  Circuit circuit;
  /// Each is there if it was tried.
  std::optional<PeriodSearch> periods;
  std::optional<SpikeSearch> spikes;
  std::vector<std::string> notes;
  std::string replay;  ///< a command, if the gradients were saved

  [[nodiscard]] const Defeat* defeat() const {
    return periods && periods->found ? &*periods->found : nullptr;
  }
  [[nodiscard]] bool found() const { return defeat() != nullptr || (spikes && spikes->found); }
};

/// The rule with an lr of 1e-3 if it has none. Throws Unsupported for one that the problem does not
/// suit, since it maximises or has a set of its own.
Rule ready_to_refute(Rule rule);

Refutation refute(const Rule& rule, const RefuteOptions& options = {});

/// The first line of the report.
std::string headline(const Refutation& refutation);
std::string to_text(const Refutation& refutation);
/// One JSON object, on one line.
std::string to_json(const Refutation& refutation);

/// Why there is no such file, as a clause. Empty if there is.
std::string why_no_period(const Refutation& refutation);
std::string why_no_coq(const Refutation& refutation);
/// One period, as `solve --gradients` reads it.
std::string to_gradient_file(const Refutation& refutation);
std::string to_coq(const Refutation& refutation);
/// Something must have been found.
io::Figure to_figure(const Refutation& refutation);

}  // namespace truestep::properties
