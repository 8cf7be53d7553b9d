#include "truestep/reference/problems.h"

#include <random>

#include "truestep/reference/data_problems.h"
#include "truestep/reference/objective_problem.h"
#include "truestep/rules/error.h"

namespace truestep::reference {
namespace {

struct Defaults {
  Index dimension;
  double start;
};

Defaults defaults_of(const ProblemSpec& spec) {
  if (spec.objective) return {spec.objective->least_dimension(), 1};
  if (spec.gradients) return {spec.gradients->dimension, 0};
  if (spec.kind == ProblemKind::quartic) return {1, 10};
  return spec.kind == ProblemKind::quadratic ? Defaults{2, 1} : Defaults{10, 0};
}

void require_agreement(const ProblemSpec& spec, const Dataset& data) {
  if (spec.kind != ProblemKind::least_squares && spec.kind != ProblemKind::logistic) {
    throw InputError("only logistic and least-squares take data; name one of them as the problem");
  }
  if (data.rows.empty() || data.columns < 1) throw InputError("the data are empty");
  for (const Example& row : data.rows) {
    for (const Feature& feature : row.features) {
      if (feature.column >= 0 && feature.column < data.columns) continue;
      throw InputError("a feature lies outside the data's columns");
    }
  }
  const std::string features = "the data have " + std::to_string(data.columns) + " features";
  if (spec.dimension != 0 && spec.dimension != data.columns) {
    throw InputError(features + ", not " + std::to_string(spec.dimension) +
                     "; leave the dimension out");
  }
  if (spec.start.size() > 1 && std::ssize(spec.start) != data.columns) {
    throw InputError(features + " but the start has " + std::to_string(spec.start.size()) +
                     " coordinates; give one for each, or one for all");
  }
  if (spec.rows != 0 && spec.rows != std::ssize(data.rows)) {
    throw InputError("the data have " + std::to_string(data.rows.size()) + " rows, not " +
                     std::to_string(spec.rows) + "; leave the number of rows out");
  }
}

Index dimension_of(const ProblemSpec& spec) {
  if (spec.dimension < 0 || spec.rows < 0 || spec.batch < 0) {
    throw InputError("a problem's sizes cannot be negative");
  }
  if ((spec.kind == ProblemKind::objective) != (spec.objective != nullptr) ||
      (spec.kind == ProblemKind::gradients) != (spec.gradients != nullptr)) {
    throw InputError("a problem has an objective, or gradients, exactly if that is its kind");
  }
  if (spec.data) {
    require_agreement(spec, *spec.data);
    return spec.data->columns;
  }
  const Index listed = std::ssize(spec.start);
  if (listed > 1 && spec.dimension != 0 && listed != spec.dimension) {
    throw InputError("the start has " + std::to_string(listed) +
                     " coordinates but the dimension is " + std::to_string(spec.dimension));
  }
  if (listed > 1) return listed;
  return spec.dimension != 0 ? spec.dimension : defaults_of(spec).dimension;
}

// Twelve uniforms, centred: mean 0, variance 1. Multiples of 2^-16 are exact at every precision,
// and no library function makes them differ between platforms.
double nearly_normal(std::mt19937_64& random) {
  double sum = 6;
  for (int k = 0; k < 12; ++k) sum += static_cast<double>(random() >> 48);
  return sum * 0x1p-16 - 6;
}

template <class S>
class Quartic final : public Problem<S> {
  [[nodiscard]] S value(const Vector<S>& x) const override {
    return x.cwiseProduct(x).squaredNorm();
  }
  Vector<S> gradient(const Vector<S>& x) override {
    return S(4) * x.cwiseProduct(x).cwiseProduct(x);
  }
};

template <class S>
class Quadratic final : public Problem<S> {
  static Vector<S> curved(Vector<S> x) {
    for (Index i = 0; i < x.size(); ++i) x[i] *= static_cast<S>(i + 1);
    return x;
  }
  [[nodiscard]] S value(const Vector<S>& x) const override { return x.dot(curved(x)) / 2; }
  Vector<S> gradient(const Vector<S>& x) override { return curved(x); }
};

template <class S>
class LeastSquares final : public Problem<S> {
 public:
  LeastSquares(Index rows, Index dimension, const ProblemSpec& spec)
      : random_(spec.seed), batch_(spec.batch), a_(rows, dimension), b_(Vector<S>::Zero(rows)) {
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < dimension; ++j) a_(i, j) = nearly_normal(random_);
    }
    Vector<S> solution(dimension);
    for (S& entry : solution) entry = nearly_normal(random_);
    for (Index i = 0; i < rows; ++i) b_[i] = residual(i, solution);
  }

  [[nodiscard]] S value(const Vector<S>& x) const override {
    S sum(0);
    for (Index i = 0; i < b_.size(); ++i) sum += pow(residual(i, x), 2);
    return sum;
  }

  // (2 n / |B|) A_B^T (A_B x - b_B), for the rows B.
  Vector<S> gradient(const Vector<S>& x) override {
    const Index rows = b_.size();
    const Index count = batch_ == 0 ? rows : batch_;
    Vector<S> sum = Vector<S>::Zero(x.size());
    for (Index drawn = 0; drawn < count; ++drawn) {
      const Index i = batch_ == 0 ? drawn : static_cast<Index>(random_() % rows);
      const S error = residual(i, x);
      for (Index j = 0; j < x.size(); ++j) sum[j] += error * a_(i, j);
    }
    return S(static_cast<S>(2 * rows) / static_cast<S>(count)) * sum;
  }

 private:
  [[nodiscard]] S residual(Index i, const Vector<S>& x) const {
    S sum = -b_[i];
    for (Index j = 0; j < x.size(); ++j) sum += x[j] * a_(i, j);
    return sum;
  }

  std::mt19937_64 random_;
  Index batch_;
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> a_;
  Vector<S> b_;
};

/// The linear functions <g_t, x> in turn, and their mean as f.
template <class S>
class Replay final : public Problem<S> {
 public:
  Replay(std::shared_ptr<const GradientList> list, Index d)
      : list_(std::move(list)), mean_(Vector<S>::Zero(d)) {
    if (list_->dimension != d) {
      throw InputError("the gradients have dimension " + std::to_string(list_->dimension) +
                       ", but the start has " + std::to_string(d));
    }
    if (list_->steps() == 0) throw InputError("there are no gradients");
    for (Index k = 0; k < list_->steps() * d; ++k)
      mean_[k % d] = plus_(mean_[k % d], to_scalar<S>(list_->numbers[k]));
    for (S& entry : mean_) entry /= static_cast<S>(list_->steps());
  }

  [[nodiscard]] S value(const Vector<S>& x) const override {
    S sum(0);
    for (Index i = 0; i < x.size(); ++i) sum = plus_(sum, mean_[i] * x[i]);
    return sum;
  }

  Vector<S> gradient(const Vector<S>& x) override {
    Vector<S> g(x.size());
    for (Index i = 0; i < g.size(); ++i) g[i] = to_scalar<S>(list_->numbers[row_ * g.size() + i]);
    row_ = (row_ + 1) % list_->steps();
    return g;
  }

 private:
  std::shared_ptr<const GradientList> list_;
  CancellingSum<S> plus_;
  Vector<S> mean_;
  Index row_ = 0;
};

/// Its generator is its own, so that noise leaves a seed's data and batches as they are.
template <class S>
class Noisy final : public Problem<S> {
 public:
  Noisy(std::unique_ptr<Problem<S>> exact, const ProblemSpec& spec)
      : exact_(std::move(exact)), sigma_(to_scalar<S>(spec.noise)), random_(~spec.seed) {}

  [[nodiscard]] S value(const Vector<S>& x) const override { return exact_->value(x); }
  Vector<S> gradient(const Vector<S>& x) override {
    Vector<S> g = exact_->gradient(x);
    for (S& entry : g) entry += sigma_ * nearly_normal(random_);
    return g;
  }

 private:
  std::unique_ptr<Problem<S>> exact_;
  S sigma_;
  std::mt19937_64 random_;
};

template <class S>
std::unique_ptr<Problem<S>> on_data(const ProblemSpec& spec, const Dataset& data) {
  std::vector<Number> labels;
  labels.reserve(data.rows.size());
  for (const Example& row : data.rows) labels.push_back(row.label);
  if (spec.kind == ProblemKind::least_squares) {
    return std::make_unique<LinearModel<S, SquaredLoss<S>>>(data, labels, spec);
  }
  const std::optional<Number> positive = classes_of(data).positive;
  for (Number& label : labels) {
    label = Number::binary(positive && label.value() == positive->value() ? 1 : -1);
  }
  return std::make_unique<LinearModel<S, LogisticLoss<S>>>(data, labels, spec);
}

template <class S>
std::unique_ptr<Problem<S>> without_noise(const ProblemSpec& spec) {
  const Index d = dimension_of(spec);
  if (spec.data) return on_data<S>(spec, *spec.data);
  if (spec.kind == ProblemKind::logistic) {
    throw InputError("logistic needs data; add --data with a file in the LIBSVM format");
  }
  if (spec.kind == ProblemKind::least_squares) {
    return std::make_unique<LeastSquares<S>>(spec.rows != 0 ? spec.rows : 2 * d, d, spec);
  }
  if (spec.rows != 0 || spec.batch != 0) {
    throw InputError("only least-squares and logistic have rows to count or to draw in batches");
  }
  if (spec.gradients) return std::make_unique<Replay<S>>(spec.gradients, d);
  if (spec.objective) {
    spec.objective->require_dimension(d);
    return std::make_unique<ObjectiveProblem<S>>(spec.objective, d);
  }
  if (spec.kind == ProblemKind::quadratic) return std::make_unique<Quadratic<S>>();
  return std::make_unique<Quartic<S>>();
}

}  // namespace

template <class S>
std::unique_ptr<Problem<S>> make_problem(const ProblemSpec& spec) {
  if (spec.noise.value() < 0) throw InputError("the noise is a standard deviation: 0 or more");
  if (spec.noise.value() == 0) return without_noise<S>(spec);
  return std::make_unique<Noisy<S>>(without_noise<S>(spec), spec);
}

template <class S>
Vector<S> starting_point(const ProblemSpec& spec) {
  Vector<S> x = Vector<S>::Constant(dimension_of(spec), S(defaults_of(spec).start));
  for (Index i = 0; i < x.size() && !spec.start.empty(); ++i) {
    x[i] = to_scalar<S>(spec.start[spec.start.size() == 1 ? 0 : i]);
  }
  return x;
}

template std::unique_ptr<Problem<Real>> make_problem(const ProblemSpec&);
template std::unique_ptr<Problem<double>> make_problem(const ProblemSpec&);
template Vector<Real> starting_point(const ProblemSpec&);
template Vector<double> starting_point(const ProblemSpec&);

}  // namespace truestep::reference
