#pragma once

#include "truestep/reference/algorithms/adaptive_method.h"

namespace truestep::reference {

/// GD and SGD, which differ only in where g_t comes from:
///
///     x_{t+1} = P_X(x_t - eta_t g_t)
template <class S>
class GradientDescent final : public AdaptiveMethod<S> {
 public:
  using AdaptiveMethod<S>::AdaptiveMethod;

 private:
  Metric<S> h2(const Vector<S>& g) override { return Metric<S>::scalar(g.size(), S(1)); }
};

}  // namespace truestep::reference
