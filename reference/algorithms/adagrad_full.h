#pragma once

#include "truestep/reference/algorithms/adaptive_method.h"
#include "truestep/reference/algorithms/outer_products.h"

namespace truestep::reference {

/// Full-matrix AdaGrad: the template with an H that is not diagonal.
///
///     Q_t = Q_{t-1} + g_t g_t^T
///     H_t = Q_t^(1/2)
///     x_{t+1} = P_X^{H_t}(x_t - eta H_t^-1 g_t)
///
/// With Q_0 = 0 the first H_t are singular, but g_t always lies in their range.
template <class S>
class AdaGradFull final : public AdaptiveMethod<S> {
 public:
  explicit AdaGradFull(const Input<S>& input, const S& q0 = S(0))
      : AdaptiveMethod<S>(input), q_(q0 * Full<S>::identity(input.x1.size())) {}

 private:
  Metric<S> h2(const Vector<S>& g) override {
    q_ += Full<S>::outer(g);
    return Metric<S>::full(q_).root();
  }

  Matrix<S> q_;
};

}  // namespace truestep::reference
