#pragma once

#include "truestep/reference/algorithms/adaptive_method.h"

namespace truestep::reference {

/// Adamix, Algorithm 1 of its paper, whose theta_{t-1} is our x_t:
///
///     m_t = beta1 m_{t-1} + (1 - beta1) g_t
///     v_t = beta2 v_{t-1} + (1 - beta2) g_t^2
///     theta_t = theta_{t-1} - eta m_t / (sqrt(v_t) + eps)^gamma
///
/// That is the lecture's template with H_t = (sqrt(v_t) + eps)^gamma, which also gives it a
/// projection. The paper has none.
template <class S>
class Adamix final : public AdaptiveMethod<S> {
 public:
  Adamix(const Input<S>& input, S beta1, S beta2, S eps, S gamma)
      : AdaptiveMethod<S>(input),
        beta1_(std::move(beta1)),
        beta2_(std::move(beta2)),
        eps_(std::move(eps)),
        gamma_(std::move(gamma)) {}

 private:
  Vector<S> h1(std::int64_t /*t*/, const Vector<S>& g) override {
    return m_ = beta1_ * m_ + (1 - beta1_) * g;
  }

  Metric<S> h2(const Vector<S>& g) override {
    v_ = beta2_ * v_ + (1 - beta2_) * g.cwiseProduct(g);
    return Metric<S>::diagonal(powers(plus(roots(v_), eps_), gamma_));
  }

  S beta1_, beta2_, eps_, gamma_;
  Vector<S> m_ = this->zero();
  Vector<S> v_ = this->zero();
};

}  // namespace truestep::reference
