#pragma once

// A Newton-Schulz iteration that makes each choice that its profile leaves open.

#include <span>

#include "honest_machine.h"
#include "truestep/rules/formula/grid.h"
#include "truestep/rules/rule.h"

namespace truestep::testing {

class HonestIteration {
 public:
  using Numbers = std::vector<double>;
  struct Triple {
    double a, b, c;
  };

  HonestIteration(const Profile& profile, Format compute, std::uint64_t seed);

  /// The direction, and each part of its divisor.
  [[nodiscard]] Numbers result(Numbers values);
  [[nodiscard]] double result(double value) { return result(Numbers{value})[0]; }
  [[nodiscard]] double scalar(double value);
  [[nodiscard]] double norm(const Numbers& direction);
  [[nodiscard]] Numbers divided(Numbers direction, double divisor);

  void iterate(Numbers& tensor, const formula::MatrixView& view, std::span<const Triple> triples);

 private:
  struct Matrix {
    std::size_t rows = 0, cols = 0;
    Numbers entries;
  };

  [[nodiscard]] Numbers stored(Numbers values) const;
  [[nodiscard]] Numbers inner(Numbers values);
  [[nodiscard]] Numbers iterate(Numbers values);
  [[nodiscard]] double dot(std::vector<Term> terms);
  [[nodiscard]] Matrix times(const Matrix& left, const Matrix& right, bool turns_the_right = false);
  [[nodiscard]] Matrix scaled(double factor, Matrix matrix);
  [[nodiscard]] Matrix plus(Matrix first, const Matrix& second);
  [[nodiscard]] Matrix as_usual(const Matrix& x, Triple p);
  [[nodiscard]] Matrix by_horner(const Matrix& x, Triple p);

  Format format_;
  IterationRounding how_;
  Machine accumulator_;
};

}  // namespace truestep::testing
