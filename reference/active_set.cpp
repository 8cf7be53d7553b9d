#include "truestep/reference/active_set.h"

#include <Eigen/Cholesky>
#include <set>
#include <vector>

namespace truestep::reference {
namespace {

enum class Place : std::uint8_t { free, at_low, at_high };

template <class S>
Matrix<S> definite(const Metric<S>& metric) {
  Matrix<S> h = metric.matrix();
  if (metric.weights().minCoeff() > 0) return h;
  const S largest = metric.weights().maxCoeff();
  const S shift = largest == 0 ? S(1) : sqrt(std::numeric_limits<S>::epsilon()) * largest;
  for (Index i = 0; i < h.rows(); ++i) h(i, i) += shift;
  return h;
}

template <class S>
class ActiveSet {
 public:
  ActiveSet(const Polytope<S>& set, const Metric<S>& h, const Vector<S>& x)
      : set_(set), h_(definite(h)), x_(x), z_(set.feasible), places_(x.size(), Place::free) {}

  Vector<S> solve() {
    // In exact arithmetic no face is solved twice. A repeat means that only rounding is left.
    std::set<std::vector<Place>> solved;
    while (true) {
      if (!advance(step_on_face())) continue;
      if (!solved.insert(places_).second || !release_a_bound()) return z_;
    }
  }

 private:
  [[nodiscard]] Vector<S> gradient() const { return h_.lazyProduct(Vector<S>(z_ - x_)); }

  // Newton's step p in the free coordinates: H p = -(gradient + nu), with nu such that sum p = 0.
  Vector<S> step_on_face() {
    Matrix<S> h = h_;
    Vector<S> slope = gradient();
    Vector<S> ones = Vector<S>::Ones(z_.size());
    for (Index i = 0; i < z_.size(); ++i) {
      if (places_[i] == Place::free) continue;
      h.row(i).setZero();
      h.col(i).setZero();
      h(i, i) = 1;
      slope[i] = ones[i] = 0;
    }
    const Eigen::LDLT<Matrix<S>> factors(h);
    const Vector<S> descent = factors.solve(slope);
    if (!set_.fixed_sum) return -descent;
    const Vector<S> across = factors.solve(ones);
    nu_ = -descent.sum() / across.sum();
    return -descent - nu_ * across;
  }

  // Moves along p. Returns false, having fixed a coordinate, if a bound is in the way.
  bool advance(const Vector<S>& p) {
    S length(1);
    Index blocked = -1;
    for (Index i = 0; i < z_.size(); ++i) {
      if (places_[i] != Place::free || p[i] == 0) continue;
      const S room = ((p[i] < 0 ? set_.low[i] : set_.high[i]) - z_[i]) / p[i];
      if (room < length) {
        length = room;
        blocked = i;
      }
    }
    z_ = Vector<S>(z_ + length * p).cwiseMax(set_.low).cwiseMin(set_.high);
    if (blocked < 0) return true;
    places_[blocked] = p[blocked] < 0 ? Place::at_low : Place::at_high;
    z_[blocked] = p[blocked] < 0 ? set_.low[blocked] : set_.high[blocked];
    return false;
  }

  // Frees the coordinate that is pulled hardest away from its bound, if there is one.
  bool release_a_bound() {
    const Vector<S> slope = plus(gradient(), nu_);
    S hardest(0);
    Index released = -1;
    for (Index i = 0; i < z_.size(); ++i) {
      if (places_[i] == Place::free || set_.low[i] == set_.high[i]) continue;
      const S pull = places_[i] == Place::at_low ? -slope[i] : slope[i];
      if (pull > hardest) {
        hardest = pull;
        released = i;
      }
    }
    if (released >= 0) places_[released] = Place::free;
    return released >= 0;
  }

  const Polytope<S>& set_;
  Matrix<S> h_;
  const Vector<S>& x_;
  Vector<S> z_;
  std::vector<Place> places_;
  S nu_{0};  // the multiplier of the sum constraint
};

}  // namespace

template <class S>
Vector<S> project_by_active_set(const Polytope<S>& set, const Metric<S>& h, const Vector<S>& x) {
  return ActiveSet<S>(set, h, x).solve();
}

template Vector<Real> project_by_active_set(const Polytope<Real>&, const Metric<Real>&,
                                            const Vector<Real>&);
template Vector<double> project_by_active_set(const Polytope<double>&, const Metric<double>&,
                                              const Vector<double>&);

}  // namespace truestep::reference
