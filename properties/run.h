#pragma once

#include <memory>
#include <optional>

#include "truestep/properties/implementation.h"
#include "truestep/properties/scalars.h"
#include "truestep/properties/subject_run.h"
#include "truestep/reference/exact_optimizer.h"
#include "truestep/reference/method.h"

namespace truestep::properties {

/// An implementation's run of a case's rule, beside the exact rule. Every slack rests on one model:
///
///     x_{t+1} = y_{t+1} + e_t,    |e_t| <= delta_t in each coordinate,
///
/// where y_{t+1} is the exact step from x_t, with the exact state of the unrounded gradients.
/// For a subject, delta_t is the distance from y_{t+1} to the far end of the envelope, so it is
/// fixed before the subject answers. For the reference it is 0. S is Real or double.
template <class S>
class Run {
 public:
  /// On the reference, a substitute takes the steps in place of the case's rule.
  Run(const Case& instance, const Implementation& implementation,
      const std::optional<Rule>& substitute = {});

  void step(const Vector<S>& g);

  [[nodiscard]] std::int64_t t() const { return steps_; }
  /// x_t and x_{t+1}, after step t. Before any step, next() is the start.
  [[nodiscard]] const Vector<S>& x() const { return x_; }
  [[nodiscard]] const Vector<S>& next() const { return next_; }

  /// y_{t+1}, eta_t, H_t and m_t, from the exact rule.
  [[nodiscard]] const Vector<S>& exact_next() const { return exact_next_; }
  [[nodiscard]] const S& eta() const { return eta_; }
  [[nodiscard]] const Vector<S>& h() const { return exact_.metric(0); }
  /// Zero in a rule that keeps no m.
  [[nodiscard]] Vector<S> m() const;

  /// Whether a subject takes the steps. If not, every slack is 0.
  [[nodiscard]] bool rounds() const { return subject_.has_value(); }
  [[nodiscard]] const Vector<S>& delta() const { return delta_; }
  /// delta_1 + ... + delta_t. A step does not depend on x, and clipping does not expand, so
  /// x_{t+1} is this close to the exact run on the same gradients.
  [[nodiscard]] const Vector<S>& drift() const { return drift_; }

 private:
  const Case& case_;
  reference::ExactOptimizer<S> exact_;
  std::unique_ptr<reference::Method<S>> method_;
  std::optional<SubjectRun> subject_;
  std::int64_t steps_ = 0;
  S eta_{0};
  Vector<S> x_, next_, exact_next_, delta_, drift_;
};

extern template class Run<Real>;
extern template class Run<double>;

}  // namespace truestep::properties
