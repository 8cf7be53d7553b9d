#pragma once

#include "truestep/reference/algorithms/adaptive_method.h"
#include "truestep/reference/algorithms/outer_products.h"

namespace truestep::reference {

/// RMSProp (Hinton 2012). The lecture has eps = 0.
///
///     Q_t = beta Q_{t-1} + (1 - beta) g_t g_t^T
///     H_t = sqrt(diag Q_t)
///     x_{t+1} = P_X^{H_t}(x_t - eta H_t^-1 g_t)
template <class S, class Form = Diagonal<S>>
class RmsProp final : public AdaptiveMethod<S> {
 public:
  RmsProp(const Input<S>& input, S beta, S eps = S(0))
      : AdaptiveMethod<S>(input), beta_(std::move(beta)), eps_(std::move(eps)) {}

 private:
  Metric<S> h2(const Vector<S>& g) override {
    q_ = beta_ * q_ + (1 - beta_) * Form::outer(g);
    return Metric<S>::diagonal(plus(roots(Form::diag(q_)), eps_));
  }

  S beta_, eps_;
  typename Form::Q q_ = Form::zero(this->dimension());
};

}  // namespace truestep::reference
