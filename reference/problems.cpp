#include "truestep/reference/problems.h"

#include <random>

#include "truestep/reference/data_problems.h"
#include "truestep/rules/error.h"

namespace truestep::reference {
namespace {

struct Defaults {
  Index dimension;
  double start;
};

Defaults defaults_of(ProblemKind kind) {
  if (kind == ProblemKind::quartic) return {1, 10};
  return kind == ProblemKind::quadratic ? Defaults{2, 1} : Defaults{10, 0};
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
  return spec.dimension != 0 ? spec.dimension : defaults_of(spec.kind).dimension;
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
      for (Index j = 0; j < dimension; ++j) a_(i, j) = nearly_normal();
    }
    Vector<S> solution(dimension);
    for (S& entry : solution) entry = nearly_normal();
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
  // Twelve uniforms, centred: mean 0, variance 1. Multiples of 2^-16 are exact at every precision,
  // and no library function makes them differ between platforms.
  double nearly_normal() {
    double sum = 6;
    for (int k = 0; k < 12; ++k) sum += static_cast<double>(random_() >> 48);
    return sum * 0x1p-16 - 6;
  }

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

}  // namespace

template <class S>
std::unique_ptr<Problem<S>> make_problem(const ProblemSpec& spec) {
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
  if (spec.kind == ProblemKind::quadratic) return std::make_unique<Quadratic<S>>();
  return std::make_unique<Quartic<S>>();
}

template <class S>
Vector<S> starting_point(const ProblemSpec& spec) {
  Vector<S> x = Vector<S>::Constant(dimension_of(spec), S(defaults_of(spec.kind).start));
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
