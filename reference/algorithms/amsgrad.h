#pragma once

#include "truestep/reference/algorithms/adaptive_method.h"
#include "truestep/reference/algorithms/outer_products.h"

namespace truestep::reference {

/// AMSGrad (Reddi, Kale and Kumar 2018). The maximum is taken entry by entry.
///
///     m_t = beta1_t m_{t-1} + (1 - beta1_t) g_t
///     Q_t = beta2 Q_{t-1} + (1 - beta2) g_t g_t^T
///     Qhat_t = max(Q_t, Qhat_{t-1})
///     H_t = sqrt(diag Qhat_t) + eps
///     x_{t+1} = P_X^{H_t}(x_t - eta_t H_t^-1 m_t)
template <class S, class Form = Diagonal<S>>
class AmsGrad final : public AdaptiveMethod<S> {
 public:
  AmsGrad(const Input<S>& input, Sequence<S> beta1, S beta2, S eps)
      : AdaptiveMethod<S>(input),
        beta1_(std::move(beta1)),
        beta2_(std::move(beta2)),
        eps_(std::move(eps)) {}

 private:
  Vector<S> h1(std::int64_t t, const Vector<S>& g) override {
    const S beta1_t = beta1_(t);
    return m_ = beta1_t * m_ + (1 - beta1_t) * g;
  }

  Metric<S> h2(const Vector<S>& g) override {
    q_ = beta2_ * q_ + (1 - beta2_) * Form::outer(g);
    q_hat_ = q_.cwiseMax(q_hat_);
    return Metric<S>::diagonal(plus(roots(Form::diag(q_hat_)), eps_));
  }

  Sequence<S> beta1_;
  S beta2_, eps_;
  Vector<S> m_ = this->zero();
  typename Form::Q q_ = Form::zero(this->dimension());
  typename Form::Q q_hat_ = q_;
};

}  // namespace truestep::reference
