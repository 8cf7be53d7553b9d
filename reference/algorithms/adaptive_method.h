#pragma once

#include "truestep/reference/feasible_set.h"
#include "truestep/reference/method.h"
#include "truestep/reference/schedules.h"

namespace truestep::reference {

/// The input line that every algorithm shares.
template <class S>
struct Input {
  Vector<S> x1;
  Sequence<S> eta;
  Set<S> set = everything<S>();
};

/// The lecture's template for adaptive first-order methods:
///
///     m_t = h1(g_1, ..., g_t)
///     H_t = h2(g_1, ..., g_t)
///     x_{t+1} = P_X^{H_t}(x_t - eta_t H_t^-1 m_t)
template <class S>
class AdaptiveMethod : public Method<S> {
 public:
  explicit AdaptiveMethod(const Input<S>& input)
      : Method<S>(input.x1), eta_(input.eta), set_(input.set), weighted_sum_(zero()) {}

  /// (eta_1 x_1 + ... + eta_T x_T) / (eta_1 + ... + eta_T); x_t while that sum is zero.
  [[nodiscard]] Vector<S> weighted_average() const {
    if (total_weight_ == 0) return this->x();
    return weighted_sum_ / total_weight_;
  }

 protected:
  [[nodiscard]] Index dimension() const { return this->x().size(); }
  [[nodiscard]] Vector<S> zero() const { return Vector<S>::Zero(dimension()); }

 private:
  /// h1 and h2 are each called once per step, in order, and keep their own history.
  virtual Vector<S> h1(std::int64_t /*t*/, const Vector<S>& g) { return g; }
  virtual Metric<S> h2(const Vector<S>& g) = 0;

  Vector<S> next(std::int64_t t, const Vector<S>& g) final {
    const Vector<S>& x = this->x();
    const S eta = eta_(t);
    const Vector<S> m = h1(t, g);
    const Metric<S> h = h2(g);
    weighted_sum_ += eta * x;
    total_weight_ += eta;
    return set_->project_in(h, x - eta * h.solve(m));
  }

  Sequence<S> eta_;
  Set<S> set_;
  Vector<S> weighted_sum_;
  S total_weight_{0};
};

}  // namespace truestep::reference
