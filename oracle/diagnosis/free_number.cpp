#include "truestep/oracle/diagnosis/free_number.h"

#include <Eigen/Core>
#include <cmath>
#include <utility>

#include "truestep/oracle/variants/fit.h"

namespace truestep::oracle {
namespace {

Eigen::VectorXd residuals(const Symptoms& symptoms, const Hypothesis& hypothesis) {
  const std::vector<std::optional<Reading>> readings = symptoms.under(hypothesis, true);
  Eigen::VectorXd all(readings.size());
  for (std::size_t k = 0; k < readings.size(); ++k) {
    const Reading& claimed = symptoms.readings()[k];
    const std::optional<Reading>& now = readings[k];
    const double residual = (now && now->is_judged() ? *now : claimed).error() / claimed.width();
    all[static_cast<Eigen::Index>(k)] = std::isfinite(residual) ? residual : 0;
  }
  return all;
}

}  // namespace

// Gauss-Newton, with the slope from the last two points.
std::optional<double> estimate(const Symptoms& symptoms, const FreeNumber& number) {
  const auto value_at = [&](double z) { return number.is_rate ? 1 - z : z; };
  const auto residuals_at = [&](double z) {
    return residuals(symptoms, number.at(Number::binary(value_at(z))));
  };
  double before = value_at(number.start);
  double z = before == 0 ? 1e-9 : before * (1 - 0x1p-10);
  Eigen::VectorXd old = residuals_at(before);
  const double whole_error = old.norm();
  for (int round = 0; round < 32; ++round) {
    const Eigen::VectorXd now = residuals_at(z);
    const Eigen::VectorXd slope = (now - old) / (z - before);
    const double move = -slope.dot(now) / slope.squaredNorm();
    if (!std::isfinite(move)) return std::nullopt;
    const double next = std::min(z + move > 0 ? z + move : z / 64, number.is_rate ? 1 : 1e30);
    const double left = (now + (next - z) * slope).norm();
    const bool is_stuck = left > 0.99 * now.norm() && (std::abs(move) < z / 8 || z + move < -z);
    if (is_stuck || std::abs(next - z) <= 1e-9 * z)
      return 4 * left < whole_error ? std::optional(value_at(next)) : std::nullopt;
    before = std::exchange(z, next);
    old = now;
  }
  return std::nullopt;
}

std::vector<Hypothesis> mistypings_of(const Symptoms& symptoms, const FreeNumber& number) {
  constexpr std::size_t shortest = 4, longest = 10;
  const std::string right = shortest_decimal(number.start);
  if (right.size() < shortest || right.size() > longest || right.find('e') != std::string::npos)
    return {};
  std::set<std::string> wrong;
  for (std::size_t k = 0; k < right.size(); ++k) {
    if (right[k] == '.') continue;
    std::string other = right;
    for (other[k] = '0'; other[k] <= '9'; ++other[k]) wrong.insert(other);
    other = right;
    if (k > 0 && right[k - 1] != '.') std::swap(other[k - 1], other[k]);
    wrong.insert(other);
  }
  wrong.erase(right);
  std::vector<Hypothesis> found;
  for (const std::string& text : wrong) {
    Hypothesis hypothesis = number.at(Number::decimal(text));
    hypothesis.digits += 2;
    hypothesis.is_fitted = true;
    if (!symptoms.refute(hypothesis)) found.push_back(std::move(hypothesis));
  }
  return found;
}

std::vector<Hypothesis> roundings_of(double value, const Symptoms& symptoms,
                                     const FreeNumber& number) {
  std::vector<Hypothesis> found;
  std::optional<Number> last;
  for (int digits = 1; digits <= 7; ++digits) {
    const Number near = shortened(number.is_rate ? Kind::weight : Kind::rate, value, digits);
    if (std::exchange(last, near) == near) continue;
    Hypothesis hypothesis = number.at(near);
    hypothesis.digits += digits;
    hypothesis.is_fitted = true;
    if (!symptoms.refute(hypothesis)) found.push_back(std::move(hypothesis));
  }
  return found;
}

}  // namespace truestep::oracle
