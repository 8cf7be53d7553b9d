#include "honest_iteration.h"

#include <algorithm>

namespace truestep::testing {

HonestIteration::HonestIteration(const Profile& profile, Format compute, std::uint64_t seed)
    : format_(profile.iteration.value_or(compute)),
      how_(info(format_).bytes == 2 ? profile.iteration_rounding.value_or(IterationRounding::fused)
                                    : IterationRounding::any),
      accumulator_(format_ == Format::float64 ? format_ : Format::float32, seed) {}

HonestIteration::Numbers HonestIteration::stored(Numbers values) const {
  for (double& value : values) value = round_to(format_, value);
  return values;
}

HonestIteration::Numbers HonestIteration::inner(Numbers values) {
  const bool is_stored = how_ != IterationRounding::fused && !accumulator_.dice.one_in(3);
  return is_stored ? stored(std::move(values)) : values;
}

HonestIteration::Numbers HonestIteration::result(Numbers values) {
  for (double& value : values) value = accumulator_.round(value);
  return how_ == IterationRounding::fused ? stored(std::move(values)) : inner(std::move(values));
}

HonestIteration::Numbers HonestIteration::iterate(Numbers values) {
  return how_ == IterationRounding::any ? inner(std::move(values)) : stored(std::move(values));
}

double HonestIteration::scalar(double value) { return inner({accumulator_.spill(value)})[0]; }

// In turn, or in pairs from anywhere.
double HonestIteration::dot(std::vector<Term> terms) {
  std::erase_if(terms, [](const Term& term) { return term.a * term.b == 0; });
  const bool is_in_turn = accumulator_.dice.coin();
  while (terms.size() > 1) {
    if (!is_in_turn) std::swap(terms[accumulator_.dice.below(terms.size())], terms.back());
    terms.end()[-2] = {accumulator_.sum({terms.end()[-2], terms.back()})};
    terms.pop_back();
  }
  return terms.empty() ? 0 : accumulator_.value(terms[0]);
}

double HonestIteration::norm(const Numbers& direction) {
  Numbers squares;
  for (const double entry : direction) squares.push_back(accumulator_.round(entry * entry));
  std::vector<Term> terms;
  for (const double square : inner(squares)) terms.push_back({square});
  return result(accumulator_.root(inner({dot(terms)})[0]));
}

HonestIteration::Numbers HonestIteration::divided(Numbers direction, double divisor) {
  const bool divides = accumulator_.dice.coin();
  const double reciprocal = inner({accumulator_.round(1 / divisor)})[0];
  for (double& entry : direction)
    entry = accumulator_.round(divides ? entry / divisor : entry * reciprocal);
  return direction;
}

HonestIteration::Matrix HonestIteration::times(const Matrix& left, const Matrix& right,
                                               bool turns_the_right) {
  Matrix product{left.rows, turns_the_right ? right.rows : right.cols, {}};
  for (std::size_t i = 0; i < product.rows; ++i) {
    for (std::size_t j = 0; j < product.cols; ++j) {
      std::vector<Term> terms;
      for (std::size_t k = 0; k < left.cols; ++k) {
        terms.push_back({left.entries[i * left.cols + k],
                         right.entries[turns_the_right ? j * right.cols + k : k * right.cols + j]});
      }
      product.entries.push_back(dot(std::move(terms)));
    }
  }
  return product;
}

HonestIteration::Matrix HonestIteration::scaled(double factor, Matrix matrix) {
  factor = scalar(factor);
  for (double& entry : matrix.entries) entry = accumulator_.round(factor * entry);
  matrix.entries = inner(std::move(matrix.entries));
  return matrix;
}

HonestIteration::Matrix HonestIteration::plus(Matrix first, const Matrix& second) {
  std::ranges::transform(first.entries, inner(second.entries), first.entries.begin(),
                         [&](double a, double b) { return accumulator_.round(a + b); });
  return first;
}

HonestIteration::Matrix HonestIteration::as_usual(const Matrix& x, Triple p) {
  Matrix gram = times(x, x, true), square;
  gram.entries = result(gram.entries);
  if (accumulator_.dice.coin()) {
    square = times(gram, gram);
    square.entries = inner(square.entries);
    square = scaled(p.c, square);
  } else {
    square = times(scaled(p.c, gram), gram);
  }
  Matrix update = plus(scaled(p.b, gram), square);
  update.entries = result(update.entries);
  return plus(scaled(p.a, x), times(update, x));
}

// a X + A (b X + c A X)
HonestIteration::Matrix HonestIteration::by_horner(const Matrix& x, Triple p) {
  const auto kept = [&](Matrix matrix) {
    matrix.entries = inner(std::move(matrix.entries));
    return matrix;
  };
  const Matrix gram = kept(times(x, x, true));
  const Matrix bracket = kept(plus(scaled(p.b, x), scaled(p.c, kept(times(gram, x)))));
  return plus(scaled(p.a, x), times(gram, bracket));
}

void HonestIteration::iterate(Numbers& tensor, const formula::MatrixView& view,
                              std::span<const Triple> triples) {
  constexpr std::size_t longest_gram = 16;  // beyond it, the larger Gram matrix takes too long
  const bool is_turned = std::max(view.rows(), view.cols()) > longest_gram
                             ? view.rows() > view.cols()
                             : accumulator_.dice.coin();
  Matrix x{is_turned ? view.cols() : view.rows(), is_turned ? view.rows() : view.cols(), {}};
  const auto element = [&](std::size_t k) -> double& {
    return tensor[is_turned ? view.at(k % x.cols, k / x.cols) : view.at(k / x.cols, k % x.cols)];
  };
  for (std::size_t k = 0; k < x.rows * x.cols; ++k) x.entries.push_back(element(k));
  x.entries = iterate(std::move(x.entries));
  for (const Triple p : triples) {
    const bool is_free = how_ == IterationRounding::any && accumulator_.dice.coin();
    x = is_free ? by_horner(x, p) : as_usual(x, p);
    x.entries = iterate(std::move(x.entries));
  }
  for (std::size_t k = 0; k < x.entries.size(); ++k) element(k) = x.entries[k];
}

}  // namespace truestep::testing
