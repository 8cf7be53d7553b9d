#include "truestep/oracle/envelope/iteration_by_norm.h"

#include "truestep/oracle/envelope/iteration_by_entries.h"

namespace truestep::oracle {
namespace {

using Numbers = SmallMatrix<double>;

// This covers the doubles in which the norms and the bounds below are computed.
constexpr double kUpwards = 1 + 0x1p-20;

Numbers times(const Numbers& left, const Numbers& right) {
  Numbers product{left.rows, right.cols};
  for (std::size_t i = 0; i < left.rows; ++i) {
    for (std::size_t k = 0; k < left.cols; ++k) {
      const double factor = left(i, k);
      for (std::size_t j = 0; j < right.cols; ++j) product(i, j) += factor * right(k, j);
    }
  }
  return product;
}

Numbers mixed(double a, Numbers first, double b, const Numbers& second) {
  for (std::size_t k = 0; k < first.entries.size(); ++k)
    first.entries[k] = a * first.entries[k] + b * second.entries[k];
  return first;
}

// The last term stands for squares that underflow.
double norm_of(const Numbers& x) {
  double squares = 0;
  for (const double entry : x.entries) squares += entry * entry;
  return kUpwards * std::sqrt(squares) + 0x1p-500;
}

/// Bounds on a matrix's Frobenius and spectral norms.
struct Norms {
  double frobenius, spectral;
};

/// The error of one iteration in any order. With r = f/h, a product multiplies 1 + r times the
/// relative error by 1 + g r^2, and a rounding by 1 + u r.
double error_of(const Polynomial& p, Norms x, double u, double g) {
  const double h = x.spectral, ratio = x.frobenius / h;
  const auto term = [&](Bounds coefficient, int degree, int roundings) {
    const double log_growth = (degree - 1) * std::log1p(g * ratio * ratio) + std::log1p(g * ratio) +
                              roundings * std::log1p(u * ratio);
    const double off = ratio * (coefficient.hi - coefficient.lo);
    return (magnitude(coefficient) * std::expm1(log_growth) + off) * std::pow(h, degree);
  };
  return term(p.a, 1, 4) + term(p.b, 3, 6) + term(p.c, 5, 8);
}

/// The largest |p'| from 0 to h. p' is a parabola in s^2.
double steepest(const Polynomial& p, double h) {
  const auto slope = [&](double square) {
    return std::abs(p.a.lo + square * (3 * p.b.lo + 5 * p.c.lo * square));
  };
  const double vertex = -0.3 * p.b.lo / p.c.lo;
  return std::max({slope(0), slope(h * h), vertex > 0 && vertex < h * h ? slope(vertex) : 0});
}

}  // namespace

std::optional<Ball> iterate_by_norm(const IntervalMatrix& x,
                                    std::span<const Polynomial> polynomials,
                                    const IterationRounder& rounder, double sum_depth) {
  const std::size_t count = x.entries.size();
  if (count * std::min(x.rows, x.cols) > kLargestProduct) return std::nullopt;
  Numbers y{x.rows, x.cols}, radii = y;
  for (std::size_t k = 0; k < count; ++k) {
    const auto [lo, hi] = x.entries[k];
    y.entries[k] = lo + (hi - lo) / 2;
    radii.entries[k] = std::max(hi - y.entries[k], y.entries[k] - lo);
  }
  if (x.rows > x.cols) y = y.transposed();
  const auto terms = static_cast<double>(y.cols);
  const double summed = slack(std::min(terms, sum_depth + 1), rounder.sum_u, 0);
  double radius = norm_of(radii), spectral = HUGE_VAL;
  for (const Polynomial& p : polynomials) {
    const Numbers gram = times(y, y.transposed()), square = times(gram, gram);
    const double frobenius = norm_of(y) + radius;
    if (!(4 * p.growth(frobenius) < info(rounder.format).largest)) return std::nullopt;
    spectral = std::min({spectral, frobenius, std::pow(norm_of(square), 0.25) + radius});
    // The subject's errors, and our own in the centre.
    const double error =
        error_of(p, {frobenius, spectral}, rounder.u, summed) +
        error_of(p, {frobenius, spectral}, 0x1p-53, slack(terms, 0x1p-53, 0)) +
        16 * terms * static_cast<double>(count) * rounder.tiny * p.growth(frobenius);
    y = mixed(p.a.lo, y, 1, times(mixed(p.b.lo, gram, p.c.lo, square), y));
    radius = kUpwards * (steepest(p, spectral) * radius + error);
    spectral = kUpwards * (magnitude(range_of(p, {0, spectral})) + error);
    if (!(radius < norm_of(y))) return std::nullopt;
  }
  return Ball{x.rows > x.cols ? y.transposed() : y, radius};
}

}  // namespace truestep::oracle
