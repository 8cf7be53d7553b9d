#pragma once

#include "truestep/reference/algorithms/adaptive_method.h"

namespace truestep::reference {

/// AdaGrad-Scalar. The lecture has Q_0 = 0 and eps = 0; Ward, Wu and Bottou need Q_0 > 0.
///
///     Q_t = Q_{t-1} + |g_t|^2
///     H_t = sqrt(Q_t)
///     x_{t+1} = P_X(x_t - eta H_t^-1 g_t)
///
/// Under a multiple of I, the metric projection is the orthogonal one.
template <class S>
class AdaGradScalar final : public AdaptiveMethod<S> {
 public:
  explicit AdaGradScalar(const Input<S>& input, S q0 = S(0), S eps = S(0))
      : AdaptiveMethod<S>(input), eps_(std::move(eps)), q_(std::move(q0)) {}

 private:
  Metric<S> h2(const Vector<S>& g) override {
    q_ += g.squaredNorm();
    return Metric<S>::scalar(g.size(), sqrt(q_) + eps_);
  }

  S eps_;
  S q_;
};

}  // namespace truestep::reference
