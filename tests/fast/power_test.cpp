// The error of general_power, which the proofs take as given. docs/kernels.md derives it.

#include <gtest/gtest.h>

#include <random>

#include "truestep/fast/scalar.h"
#include "truestep/reference/real.h"

namespace truestep::testing {
namespace {

constexpr double kStatedPowerError = 6;  // in units of u

template <class T>
class GeneralPower : public ::testing::Test {
 protected:
  static T power(T h, T gamma) {
    return fast::scalar::general_power(fast::ScalarOps<T>{}, h, gamma);
  }

  static double error_in_units(T h, T gamma) {
    using reference::Real;
    const reference::WorkingPrecision precision(50);
    const Real relative = Real(power(h, gamma)) / pow(Real(h), Real(gamma)) - 1;
    return std::ldexp(std::abs(static_cast<double>(relative)), std::numeric_limits<T>::digits);
  }
};
using ComputeTypes = ::testing::Types<float, double>;
TYPED_TEST_SUITE(GeneralPower, ComputeTypes, );

TYPED_TEST(GeneralPower, IsWithinItsStatedErrorAtTheEdges) {
  using T = TypeParam;
  const T smallest = std::numeric_limits<T>::min();
  const T root_2 = std::sqrt(T{2});
  for (const T edge : {smallest, smallest * root_2, 1 / root_2, T{1}, root_2, 1 / smallest}) {
    for (const T h : {std::nextafter(edge, T{1}), edge, std::nextafter(edge, 1 / smallest)}) {
      for (const T gamma : {smallest, T{0.01}, T{0.5}, T{0.99}, std::nextafter(T{1}, T{0}), T{1}}) {
        EXPECT_LE(this->error_in_units(h, gamma), kStatedPowerError) << h << " ^ " << gamma;
      }
    }
  }
}

TYPED_TEST(GeneralPower, IsWithinItsStatedErrorOverItsRange) {
  using T = TypeParam;
  constexpr int kLowest = std::numeric_limits<T>::min_exponent - 1;
  std::mt19937_64 random(1);
  const auto fraction = [&] { return std::ldexp(static_cast<double>(random() >> 11), -53); };
  for (int i = 0; i < 20000; ++i) {
    const int largest_exponent = i % 2 == 0 ? -kLowest : 2;
    const auto h = static_cast<T>(std::exp2(largest_exponent * (2 * fraction() - 1)));
    const auto gamma = static_cast<T>(fraction());
    ASSERT_LE(this->error_in_units(h, gamma), kStatedPowerError)
        << std::hexfloat << h << " ^ " << gamma;
  }
}

TYPED_TEST(GeneralPower, PassesZeroInfinityAndNanThrough) {
  using Limits = std::numeric_limits<TypeParam>;
  EXPECT_EQ(this->power(0, 0.3F), 0);
  EXPECT_EQ(this->power(Limits::infinity(), 0.3F), Limits::infinity());
  EXPECT_TRUE(std::isnan(this->power(Limits::quiet_NaN(), 0.3F)));
}

}  // namespace
}  // namespace truestep::testing
