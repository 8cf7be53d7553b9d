#pragma once

#include <cstdint>

#include "truestep/reference/vectors.h"
#include "truestep/rules/error.h"

namespace truestep::reference {

/// A sequence of iterates x_1, x_2, ..., driven by gradients.
template <class S>
class Method {
 public:
  explicit Method(Vector<S> x1) : x_(std::move(x1)), sum_(Vector<S>::Zero(x_.size())) {}
  virtual ~Method() = default;

  /// From x_t to x_{t+1}, given g_t.
  void step(const Vector<S>& g) {
    if (g.size() != x_.size()) throw InputError("the gradient and the iterate differ in dimension");
    Vector<S> following = next(steps_ + 1, g);
    sum_ += x_;
    x_ = std::move(following);
    ++steps_;
  }

  [[nodiscard]] const Vector<S>& x() const { return x_; }
  [[nodiscard]] std::int64_t steps() const { return steps_; }

  /// The lecture's averaged iterate (x_1 + ... + x_T)/T after T steps; x_1 before any.
  [[nodiscard]] Vector<S> average() const {
    if (steps_ == 0) return x_;
    return sum_ / static_cast<S>(steps_);
  }

 private:
  virtual Vector<S> next(std::int64_t t, const Vector<S>& g) = 0;

  Vector<S> x_;
  Vector<S> sum_;
  std::int64_t steps_ = 0;
};

}  // namespace truestep::reference
