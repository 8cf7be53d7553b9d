#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "truestep/properties/calculus.h"
#include "truestep/properties/claim.h"
#include "truestep/properties/path.h"

namespace truestep::properties {

/// One evaluation of a claim on a case: it hands out runs, and collects the comparisons.
class Trial {
 public:
  /// Which comparison this is. Step 0 stands for the whole run.
  struct Label {
    std::string_view name;
    std::int64_t step = 0;
    Index coordinate = 0;

    auto operator<=>(const Label&) const =
        default;  // NOLINT(modernize-use-nullptr): its 0 is no pointer
  };
  struct Entry {
    Label label;
    bool is_identity = false;
    Real lhs, rhs, slack;
    bool noise_decides = false;  ///< it would fail without the noise term

    /// Positive where the comparison fails.
    [[nodiscard]] Real excess() const { return (is_identity ? abs(lhs - rhs) : lhs - rhs) - slack; }
  };

  Trial(const Case& instance, const Implementation& implementation, const Tampering& tampering);

  [[nodiscard]] const Case& instance() const { return instance_; }
  [[nodiscard]] Index dimension() const { return std::ssize(instance_.start); }
  [[nodiscard]] Real steps() const { return instance_.steps; }
  [[nodiscard]] Real operator[](Setting setting) const {
    return effective(instance_.rule, setting);
  }
  /// Whether the claim is to be stated with its planted mistake.
  [[nodiscard]] bool misstated() const { return tampering_.misstated; }
  /// D_i and D, as the claim is to take them.
  [[nodiscard]] Vec widths() const;
  [[nodiscard]] Real diameter() const;

  /// The implementation's run. A subject has one run at a time.
  [[nodiscard]] Path path() const { return path(instance_); }
  [[nodiscard]] Path path(const Case& variant) const;
  /// The reference's run of another case, to compare with.
  [[nodiscard]] static Path exact_path(const Case& other) { return {other, {}, {}, 0}; }
  /// Calls `visit` with a fresh path for each way that the noise can fall.
  void for_each_outcome(const std::function<void(Path&)>& visit) const;

  /// lhs <= rhs + slack
  void bound(Label label, const Real& lhs, const Real& rhs, const Real& slack = 0) {
    entries_.push_back({label, false, lhs, rhs, slack});
  }
  /// The same, for a right side that depends on the noise.
  void noisy_bound(Label label, const Real& lhs, const std::function<Real(const NoiseLevel&)>& rhs,
                   const Real& slack);
  /// |seen - expected| <= slack
  void identity(Label label, const Real& seen, const Real& expected, const Real& slack = 0) {
    entries_.push_back({label, true, seen, expected, slack});
  }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  const Case& instance_;
  const Implementation& implementation_;
  const Tampering& tampering_;
  std::optional<Rule> substitute_;
  std::vector<Entry> entries_;
};

}  // namespace truestep::properties
