// Probes a C++ callable from a GoogleTest suite.

#include <cmath>

#include "truestep/oracle/gtest.h"

namespace {

using truestep::oracle::Implements;

void my_rmsprop(const truestep::oracle::FlatStep<float>& step) {
  const auto lr = static_cast<float>(step.settings.lr);
  const auto beta = static_cast<float>(step.settings.beta2);
  const auto eps = static_cast<float>(step.settings.eps);
  for (std::size_t i = 0; i < step.param.size(); ++i) {
    step.v[i] = beta * step.v[i] + (1 - beta) * step.grad[i] * step.grad[i];
    step.param[i] -= lr * step.grad[i] / (std::sqrt(step.v[i]) + eps);
  }
}

TEST(MyRmsProp, IsPyTorchs) { EXPECT_THAT(&my_rmsprop, Implements("torch.rmsprop")); }

TEST(MyRmsProp, IsNotKerass) {
  EXPECT_THAT(&my_rmsprop, ::testing::Not(Implements("keras.rmsprop")));
}

}  // namespace
