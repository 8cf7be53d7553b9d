#pragma once

#include "truestep/reference/algorithms/adaptive_method.h"
#include "truestep/reference/algorithms/outer_products.h"

namespace truestep::reference {

/// Adam (Kingma and Ba 2014) as the lecture has it: no bias correction, and eps in two places.
///
///     m_t = beta1 m_{t-1} + (1 - beta1) g_t
///     Q_t = beta2 Q_{t-1} + (1 - beta2) g_t g_t^T
///     H_t = sqrt(diag Q_t) + eps    or    H_t = sqrt(diag Q_t + eps)
///     x_{t+1} = P_X^{H_t}(x_t - eta_t H_t^-1 m_t)
template <class S, class Form = Diagonal<S>>
class Adam final : public AdaptiveMethod<S> {
 public:
  Adam(const Input<S>& input, S beta1, S beta2, S eps, EpsPlace place = EpsPlace::outside)
      : AdaptiveMethod<S>(input),
        beta1_(std::move(beta1)),
        beta2_(std::move(beta2)),
        eps_(place == EpsPlace::none ? S(0) : std::move(eps)),
        place_(place) {}

 private:
  Vector<S> h1(std::int64_t /*t*/, const Vector<S>& g) override {
    return m_ = beta1_ * m_ + (1 - beta1_) * g;
  }

  Metric<S> h2(const Vector<S>& g) override {
    q_ = beta2_ * q_ + (1 - beta2_) * Form::outer(g);
    return Metric<S>::diagonal(place_ == EpsPlace::inside ? roots(plus(Form::diag(q_), eps_))
                                                          : plus(roots(Form::diag(q_)), eps_));
  }

  S beta1_, beta2_, eps_;
  EpsPlace place_;
  Vector<S> m_ = this->zero();
  typename Form::Q q_ = Form::zero(this->dimension());
};

}  // namespace truestep::reference
