#pragma once

#include "truestep/reference/algorithms/adaptive_method.h"
#include "truestep/reference/algorithms/outer_products.h"

namespace truestep::reference {

/// AdaGrad (Duchi, Hazan and Singer 2011). The lecture has Q_0 = 0 and eps = 0.
///
///     Q_t = Q_{t-1} + g_t g_t^T
///     H_t = sqrt(diag Q_t)
///     x_{t+1} = P_X^{H_t}(x_t - eta H_t^-1 g_t)
template <class S, class Form = Diagonal<S>>
class AdaGrad final : public AdaptiveMethod<S> {
 public:
  explicit AdaGrad(const Input<S>& input, const S& q0 = S(0), S eps = S(0))
      : AdaptiveMethod<S>(input), eps_(std::move(eps)), q_(q0 * Form::identity(input.x1.size())) {}

 private:
  Metric<S> h2(const Vector<S>& g) override {
    q_ += Form::outer(g);
    return Metric<S>::diagonal(plus(roots(Form::diag(q_)), eps_));
  }

  S eps_;
  typename Form::Q q_;
};

}  // namespace truestep::reference
