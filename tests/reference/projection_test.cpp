// p is the projection of x if it is in X and <H (x - p), z - p> <= 0 for every z in X.

#include "precision_ladder.h"
#include "truestep/reference/feasible_set.h"

namespace truestep::testing {
namespace {

using namespace reference;

Real positive_part(const Real& a) { return std::max(a, Real(0)); }

/// A set of each kind, with the condition in closed form.
struct Instance {
  SetKind kind;
  RealVector low, high, normal;
  Real radius;

  Instance(SetKind set_kind, Dice& dice, Index d)
      : kind(set_kind),
        low(random_vector(dice, d)),
        high(low + random_vector(dice, d).cwiseAbs()),
        normal(random_vector(dice, d)),
        radius(dice.uniform(0.1, 2)) {
    normal[0] = 1;
  }

  [[nodiscard]] Set<Real> set() const {
    if (kind == SetKind::box) return box(low, high);
    if (kind == SetKind::ball) return ball(radius);
    if (kind == SetKind::half_space) return half_space(normal, radius);
    return kind == SetKind::simplex ? simplex<Real>() : everything<Real>();
  }

  /// How far p is outside X, plus the largest <w, z - p>; where that is unbounded, how far w is
  /// from the directions for which it is not.
  [[nodiscard]] Real violation(const RealVector& p, const RealVector& w) const {
    switch (kind) {
      case SetKind::box:
        return (p - p.cwiseMax(low).cwiseMin(high)).norm() +
               abs(w.cwiseProduct(low - p).cwiseMax(w.cwiseProduct(high - p)).sum());
      case SetKind::ball:
        return positive_part(p.norm() - radius) + abs(radius * w.norm() - w.dot(p));
      case SetKind::half_space: {
        const Real multiplier = positive_part(w.dot(normal) / normal.squaredNorm());
        const Real excess = normal.dot(p) - radius;
        return positive_part(excess) + (w - multiplier * normal).norm() + abs(multiplier * excess);
      }
      case SetKind::simplex:
        return abs(p.sum() - 1) + positive_part(-p.minCoeff()) + abs(w.maxCoeff() - w.dot(p));
      case SetKind::everything:
        break;
    }
    return w.norm();
  }
};

enum class Form : std::uint8_t { identity, diagonal, full };

/// B B^T for a B with `rank` columns, or its diagonal. A diagonal one may have zeros.
Matrix<Real> random_matrix(Dice& dice, Form form, Index d, Index rank) {
  if (form == Form::identity) return Matrix<Real>::Identity(d, d);
  if (form == Form::diagonal) return random_vector(dice, d).cwiseAbs().asDiagonal();
  Matrix<Real> h = Matrix<Real>::Zero(d, d);
  for (Index k = 0; k < rank; ++k) {
    const RealVector column = random_vector(dice, d);
    h += column.lazyProduct(column.transpose());
  }
  return h;
}

Metric<Real> metric_of(Form form, const Matrix<Real>& h) {
  return form == Form::full ? Metric<Real>::full(h) : Metric<Real>::diagonal(h.diagonal());
}

class EachSet : public ::testing::TestWithParam<std::tuple<SetKind, Form>> {};

TEST_P(EachSet, TheProjectionSatisfiesItsOptimalityCondition) {
  EXPECT_TRUE(rc::check([] {
    const auto d = draw<Index>(1, 5);
    const auto rank = draw<Index>(1, 8);
    const std::uint64_t seed = draw_seed();
    assert_vanishes_with_precision([&] {
      const auto [kind, form] = GetParam();
      Dice dice(seed);
      const Instance instance(kind, dice, d);
      const Matrix<Real> h = random_matrix(dice, form, d, rank);
      const RealVector x = random_vector(dice, d);
      const RealVector p = form == Form::identity
                               ? instance.set()->project(x)
                               : instance.set()->project_in(metric_of(form, h), x);
      return instance.violation(p, h.lazyProduct(RealVector(x - p)));
    });
  }));
}

TEST_P(EachSet, ASingularMetricGivesTheLimitOfRegularOnes) {
  EXPECT_TRUE(rc::check([] {
    const auto d = draw<Index>(2, 4);
    const std::uint64_t seed = draw_seed();
    assert_vanishes_with_precision([&] {
      const auto [kind, form] = GetParam();
      Dice dice(seed);
      const Set<Real> set = Instance(kind, dice, d).set();
      const Matrix<Real> h = random_matrix(dice, form, d, d - 1);
      const RealVector x = random_vector(dice, d);
      // The errors are eps and epsilon/eps. The power 1/2 would be the active set's own shift.
      const Real eps = pow(std::numeric_limits<Real>::epsilon(), Real(0.55));
      const Matrix<Real> regular = h + eps * Matrix<Real>::Identity(d, d);
      return (set->project_in(metric_of(form, h), x) - set->project_in(metric_of(form, regular), x))
          .norm();
    });
  }));
}

INSTANTIATE_TEST_SUITE_P(
    Sets, EachSet,
    ::testing::Combine(::testing::Values(SetKind::everything, SetKind::box, SetKind::ball,
                                         SetKind::half_space, SetKind::simplex),
                       ::testing::Values(Form::identity, Form::diagonal, Form::full)));

TEST(Projection, AMetricCanMoveAPointFurtherThanItsEuclideanDistance) {
  // Onto z1 + z2 <= 0 with H = diag(1, 3), the point (0, 1) goes to (-3/4, 3/4).
  const Vector<double> p =
      half_space<double>(Vector<double>::Ones(2), 0)
          ->project_in(Metric<double>::diagonal(Eigen::Vector2d(1, 3)), Eigen::Vector2d(0, 1));
  EXPECT_EQ(p, Eigen::Vector2d(-0.75, 0.75));
}

}  // namespace
}  // namespace truestep::testing
