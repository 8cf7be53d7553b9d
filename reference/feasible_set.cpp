// Where a weight of H is zero, moving that coordinate is free. The limit of H + eps I therefore
// moves the weighted coordinates as little as it can, and then the free ones as little as it can.

#include "truestep/reference/feasible_set.h"

#include <algorithm>
#include <vector>

#include "truestep/reference/active_set.h"
#include "truestep/rules/error.h"

namespace truestep::reference {
namespace {

void require_dimension(Index set, Index point) {
  if (set == point) return;
  throw InputError("the set has dimension " + std::to_string(set) + " but the point has " +
                   std::to_string(point));
}

/// x with zeros outside the weighted coordinates, and x with zeros inside them.
template <class S>
struct Parts {
  Vector<S> weighted, free;

  Parts(const Vector<S>& x, const Vector<S>& weights) : weighted(x), free(x) {
    for (Index i = 0; i < x.size(); ++i) (weights[i] == 0 ? weighted : free)[i] = 0;
  }
};

template <class S>
class Everything final : public FeasibleSet<S> {
  [[nodiscard]] Vector<S> project_in(const Metric<S>& /*h*/, const Vector<S>& x) const override {
    return x;
  }
};

template <class S>
class Box final : public FeasibleSet<S> {
 public:
  Box(Vector<S> low, Vector<S> high) : low_(std::move(low)), high_(std::move(high)) {
    require_dimension(low_.size(), high_.size());
    if (!(low_.array() <= high_.array()).all()) throw InputError("a box needs low <= high");
  }

  [[nodiscard]] Vector<S> project_in(const Metric<S>& h, const Vector<S>& x) const override {
    require_dimension(low_.size(), x.size());
    Vector<S> clipped = x.cwiseMax(low_).cwiseMin(high_);
    if (h.is_diagonal() || clipped == x) return clipped;
    return project_by_active_set<S>({low_, high_, false, clipped}, h, x);
  }

 private:
  Vector<S> low_, high_;
};

template <class S>
class Ball final : public FeasibleSet<S> {
 public:
  explicit Ball(S radius) : radius_(std::move(radius)) {
    if (!(radius_ > 0)) throw InputError("a ball needs a radius above 0");
  }

  [[nodiscard]] Vector<S> project_in(const Metric<S>& h, const Vector<S>& x) const override {
    if (x.norm() <= radius_) return x;
    const Parts<S> y(h.to_eigenbasis(x), h.weights());
    const S room = radius_ * radius_ - y.weighted.squaredNorm();
    if (room <= 0 || y.free.norm() == 0) return h.from_eigenbasis(shrunk(y.weighted, h.weights()));
    return h.from_eigenbasis(y.weighted + S(sqrt(room) / y.free.norm()) * y.free);
  }

 private:
  // z_i = w_i y_i / (w_i + lambda) with |z| = radius. 1/|z| is concave in lambda, so Newton's
  // iterates rise to the root from 0, and are done when they stop rising.
  [[nodiscard]] Vector<S> shrunk(const Vector<S>& y, const Vector<S>& w) const {
    Vector<S> z = y;
    for (S lambda(0);;) {
      S slope(0);
      for (Index i = 0; i < y.size(); ++i) {
        if (w[i] == 0) continue;
        z[i] = w[i] * y[i] / (w[i] + lambda);
        slope += z[i] * z[i] / (w[i] + lambda);
      }
      const S next = lambda + z.squaredNorm() / slope * (z.norm() - radius_) / radius_;
      if (!(next > lambda)) return z;
      lambda = next;
    }
  }

  S radius_;
};

template <class S>
class HalfSpace final : public FeasibleSet<S> {
 public:
  HalfSpace(Vector<S> normal, S offset) : normal_(std::move(normal)), offset_(std::move(offset)) {
    if (normal_.norm() == 0) throw InputError("a half-space needs a non-zero normal");
  }

  // z = x - p (<a, x> - b) / <a, p>, along p = H^-1 a.
  [[nodiscard]] Vector<S> project_in(const Metric<S>& h, const Vector<S>& x) const override {
    require_dimension(normal_.size(), x.size());
    const S excess = normal_.dot(x) - offset_;
    if (excess <= 0) return x;
    const Parts<S> a(h.to_eigenbasis(normal_), h.weights());
    // A rotated normal has rounding noise where it should have zeros.
    const S noise = h.is_diagonal() ? S(0) : sqrt(std::numeric_limits<S>::epsilon());
    const Vector<S> along =
        h.from_eigenbasis(a.free.norm() > noise * normal_.norm()
                              ? a.free
                              : Metric<S>::diagonal(h.weights()).solve(a.weighted));
    return x - S(excess / normal_.dot(along)) * along;
  }

 private:
  Vector<S> normal_;
  S offset_;
};

template <class S>
class Simplex final : public FeasibleSet<S> {
  [[nodiscard]] Vector<S> project_in(const Metric<S>& h, const Vector<S>& x) const override {
    const Index d = x.size();
    require_dimension(h.weights().size(), d);
    if (!h.is_diagonal()) {
      const Vector<S> unbounded = Vector<S>::Constant(d, std::numeric_limits<S>::infinity());
      return project_by_active_set<S>({Vector<S>::Zero(d), unbounded, true, this->project(x)}, h,
                                      x);
    }
    const Vector<S> kept = Parts<S>(x, h.weights()).weighted.cwiseMax(S(0));
    if (h.weights().minCoeff() > 0 || kept.sum() >= 1) return spread(S(1), x, h.weights());
    const Vector<S> free = Parts<S>(Vector<S>::Ones(d), h.weights()).free;
    return kept + spread(1 - kept.sum(), x, free);
  }

  // z_i = max(0, x_i - lambda/w_i) where w_i > 0, with lambda such that they sum to `mass`.
  // Coordinates become positive in the order of w_i x_i.
  static Vector<S> spread(const S& mass, const Vector<S>& x, const Vector<S>& w) {
    std::vector<Index> order;
    for (Index i = 0; i < x.size(); ++i) {
      if (w[i] > 0) order.push_back(i);
    }
    std::sort(order.begin(), order.end(),
              [&](Index i, Index j) { return w[i] * x[i] > w[j] * x[j]; });
    S surplus = -mass;
    S softness(0);
    S lambda(0);
    for (const Index i : order) {
      if (softness > 0 && w[i] * x[i] <= lambda) break;
      surplus += x[i];
      softness += 1 / w[i];
      lambda = surplus / softness;
    }
    Vector<S> z = Vector<S>::Zero(x.size());
    for (const Index i : order) z[i] = std::max<S>(S(0), x[i] - lambda / w[i]);
    return z;
  }
};

}  // namespace

template <class S>
Set<S> everything() {
  return std::make_shared<Everything<S>>();
}

template <class S>
Set<S> box(Vector<S> low, Vector<S> high) {
  return std::make_shared<Box<S>>(std::move(low), std::move(high));
}

template <class S>
Set<S> ball(S radius) {
  return std::make_shared<Ball<S>>(std::move(radius));
}

template <class S>
Set<S> half_space(Vector<S> normal, S offset) {
  return std::make_shared<HalfSpace<S>>(std::move(normal), std::move(offset));
}

template <class S>
Set<S> simplex() {
  return std::make_shared<Simplex<S>>();
}

template <class S>
Set<S> make_set(const Constraint& constraint, Index d) {
  Vector<S> n(constraint.numbers.size());
  for (Index i = 0; i < n.size(); ++i) n[i] = to_scalar<S>(constraint.numbers[i]);
  switch (constraint.kind) {
    case SetKind::box:
      return box<S>(Vector<S>::Constant(d, n[0]), Vector<S>::Constant(d, n[1]));
    case SetKind::ball:
      return ball<S>(n[0]);
    case SetKind::half_space:
      require_dimension(n.size() - 1, d);
      return half_space<S>(n.head(d), n[d]);
    case SetKind::simplex:
      return simplex<S>();
    case SetKind::everything:
      break;
  }
  return everything<S>();
}

#define TRUESTEP_INSTANTIATE(S)                 \
  template Set<S> everything<S>();              \
  template Set<S> box<S>(Vector<S>, Vector<S>); \
  template Set<S> ball<S>(S);                   \
  template Set<S> half_space<S>(Vector<S>, S);  \
  template Set<S> simplex<S>();                 \
  template Set<S> make_set<S>(const Constraint&, Index);
TRUESTEP_INSTANTIATE(Real)
TRUESTEP_INSTANTIATE(double)

}  // namespace truestep::reference
