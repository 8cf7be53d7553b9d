// The documents' algorithms and the named rules' programs share no arithmetic. These hold one to
// the other.

#include <latch>
#include <thread>

#include "precision_ladder.h"
#include "truestep/reference/algorithms/adagrad.h"
#include "truestep/reference/algorithms/adagrad_full.h"
#include "truestep/reference/algorithms/adam.h"
#include "truestep/reference/algorithms/amsgrad.h"
#include "truestep/reference/algorithms/gradient_descent.h"
#include "truestep/reference/algorithms/rmsprop.h"
#include "truestep/reference/confirmed_run.h"
#include "truestep/reference/make_method.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {
namespace {

using namespace reference;

/// The largest distance between two methods' iterates, and their averages, on the same gradients.
Real distance(Method<Real>& a, Method<Real>& b, int steps, Dice dice) {
  Real largest(0);
  for (int t = 0; t < steps; ++t) {
    const RealVector g = random_vector(dice, a.x().size());
    a.step(g);
    b.step(g);
    largest = std::max<Real>(largest, (a.x() - b.x()).norm() + (a.average() - b.average()).norm());
  }
  return largest;
}

std::string draw_rule(const Dialect& dialect, Index d) {
  const auto decimal = [](int low, int high) { return std::to_string(draw(low, high)) + "e-2"; };
  std::string text = std::string(dialect.name) + " lr=" + decimal(1, 200);
  for (const std::string key : {"beta1", "beta2", "gamma", "eps", "initial_accumulator"}) {
    if (dialect.takes(key) && draw(0, 2) > 0)
      text += " " + key + "=" + decimal(key == "eps" ? 1 : 0, 99);
  }
  if (dialect.name == "paper.amsgrad" && draw(0, 1) == 1) text += " beta1_schedule=inverse";
  text += draw_from(std::array{"", " schedule=inverse-sqrt", " schedule=fixed-horizon horizon=7"});
  std::string half_space = " set=halfspace(";
  for (Index i = 0; i <= d; ++i) half_space += std::to_string(i + 1) + (i < d ? "," : "e-1)");
  return text + draw_from(std::array<std::string, 5>{"", " set=box(-0.3,0.7)", " set=ball(0.9)",
                                                     " set=simplex", half_space});
}

TEST(Agreement, EachPaperRuleAndTheTemplateAgreeEverCloser) {
  for (const Dialect& dialect : axes_dialects()) {
    if (dialect.source() != "paper") continue;
    EXPECT_TRUE(rc::check(std::string(dialect.name), [&] {
      const auto d = draw<Index>(1, 4);
      const Rule rule = parse_rule(draw_rule(dialect, d));
      const int steps = draw(1, 12);
      const std::uint64_t seed = draw_seed();
      RC_LOG() << to_string(rule) << '\n';
      assert_vanishes_with_precision([&] {
        Dice dice(seed);
        const RealVector x1 = random_vector(dice, d);
        return distance(*as_written(rule, x1), *from_template(rule, x1), steps, dice);
      });
    }));
  }
}

template <template <class, class> class Algorithm, class... Arguments>
bool forms_are_equal(Dice dice, const Arguments&... arguments) {
  const Input<Real> input{random_vector(dice, 3), constant(Real(1)), ball(Real(1))};
  Algorithm<Real, Full<Real>> full(input, arguments...);
  Algorithm<Real, Diagonal<Real>> diagonal(input, arguments...);
  return distance(full, diagonal, 8, dice) == 0;
}

RC_GTEST_PROP(Agreement, AFullQGivesTheBitsOfItsDiagonal, ()) {
  const WorkingPrecision precision(30);
  const Dice dice(draw_seed());
  const Real beta = Real(draw(1, 9)) / 10;
  RC_ASSERT(forms_are_equal<AdaGrad>(dice));
  RC_ASSERT(forms_are_equal<RmsProp>(dice, beta));
  RC_ASSERT(forms_are_equal<Adam>(dice, beta, beta, beta));
  RC_ASSERT(forms_are_equal<AmsGrad>(dice, inverse(beta), beta, beta));
}

// Q is the same in every orthonormal basis, and along the axes it is diagonal. So on gradients that
// are rotated axis vectors, full-matrix AdaGrad is the rotation of diagonal AdaGrad.
RC_GTEST_PROP(Agreement, FullMatrixAdaGradIsDiagonalAdaGradInItsEigenbasis, ()) {
  const std::uint64_t seed = draw_seed();
  assert_vanishes_with_precision([&] {
    Dice dice(seed);
    RealVector mirror = random_vector(dice, 3);
    mirror[0] = 1;
    const auto reflected = [&](const RealVector& v) -> RealVector {
      return v - Real(2 * mirror.dot(v) / mirror.squaredNorm()) * mirror;
    };
    const RealVector x1 = random_vector(dice, 3);
    AdaGrad<Real> diagonal({x1, constant(Real(1)), ball(Real(2))});
    AdaGradFull<Real> full({reflected(x1), constant(Real(1)), ball(Real(2))});
    for (int t = 0; t < 6; ++t) {
      const auto axis = static_cast<Index>(dice.below(3));
      const RealVector g = Real(dice.sized(-2, 2)) * RealVector::Unit(3, axis);
      diagonal.step(g);
      full.step(reflected(g));
    }
    return (reflected(diagonal.x()) - full.x()).norm();
  });
}

std::string run_in_step(unsigned digits, const Rule& rule, std::uint64_t seed,
                        std::latch* together) {
  const WorkingPrecision precision(digits);
  if (together != nullptr) together->arrive_and_wait();  // both precisions are now set
  Dice dice(seed);
  const RealVector x1 = RealVector::Ones(2);
  const auto written = as_written(rule, x1);
  const auto general = from_template(rule, x1);
  distance(*written, *general, 20, dice);
  return std::to_string(written->x()[0].precision()) + " " + written->x()[0].str() + " " +
         general->x()[1].str();
}

RC_GTEST_PROP(Precision, TwoThreadsEachKeepTheirOwn, ()) {
  const Rule rule = parse_rule("paper.adamix lr=0.1 gamma=0.3 set=ball(1)");
  const unsigned low = draw(20U, 50U);
  const unsigned high = draw(100U, 300U);
  const std::uint64_t seed = draw_seed();
  std::latch together(2);
  std::string fine;
  std::thread other([&] { fine = run_in_step(high, rule, seed, &together); });
  const std::string coarse = run_in_step(low, rule, seed, &together);
  other.join();
  RC_ASSERT(coarse == run_in_step(low, rule, seed, nullptr));
  RC_ASSERT(fine == run_in_step(high, rule, seed, nullptr));
  RC_ASSERT(coarse.starts_with(std::to_string(low) + " "));
  RC_ASSERT(fine.starts_with(std::to_string(high) + " "));
}

TEST(Precision, AConfirmedRunTakesABoxWithAnOpenEnd) {
  for (const std::string name : {"paper.gd", "torch.sgd"}) {
    const Number one = Number::binary(1);
    ConfirmedRun run(parse_rule(name + " lr=1 set=box(0,inf)"), {one, one}, 20);
    run.step({Number::decimal("3"), Number::decimal("-0.1")});
    EXPECT_EQ(run.digits(), (std::vector<std::string>{"0", "1.1"}));
    EXPECT_THROW(run.step({one, Number::binary(INFINITY)}), InputError);
  }
}

TEST(Algorithms, TakeAnyScheduleAndAverageTheirIterates) {
  GradientDescent<double> method(
      {Vector<double>::Constant(1, 8), [](std::int64_t t) { return t == 1 ? 3.0 : 1.0; }});
  method.step(Vector<double>::Constant(1, 2));  // 8 -> 2
  method.step(Vector<double>::Constant(1, 1));  // 2 -> 1
  EXPECT_EQ(method.x()[0], 1);
  EXPECT_EQ(method.average()[0], 5);
  EXPECT_EQ(method.weighted_average()[0], 6.5);
}

TEST(Algorithms, ZeroOverZeroIsNoStepAndAnythingElseOverZeroIsAnError) {
  const Rule rule = parse_rule("paper.adam lr=1 beta1=0.5 beta2=0 eps=0");
  for (const auto make : {as_written<double>, from_template<double>}) {
    const auto method = make(rule, Vector<double>::Ones(1), {});
    method->step(Vector<double>::Zero(1));
    EXPECT_EQ(method->x()[0], 1);
    method->step(Vector<double>::Ones(1));
    EXPECT_EQ(method->x()[0], 0.5);
    EXPECT_THROW(method->step(Vector<double>::Zero(1)), InputError);
  }
}

}  // namespace
}  // namespace truestep::testing
