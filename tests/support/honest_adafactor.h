#pragma once

#include "honest_program.h"

namespace truestep::testing {

/// Adafactor's step on one tensor, on a machine that chooses how to evaluate it.
class HonestAdafactor : HonestProgram {
 public:
  using Shape = std::vector<std::size_t>;
  /// An array that is empty stands for zeros.
  using State = PerSlot<std::vector<double>>;

  HonestAdafactor(const Rule& rule, Format storage, std::int64_t t, std::uint64_t seed,
                  Shape shape);

  void step(std::vector<Weight>& weights, const std::vector<double>& grads, State& state);

 private:
  using Values = std::vector<double>;

  [[nodiscard]] std::size_t place_without(std::size_t element, std::size_t axis,
                                          std::size_t other_axis) const;
  [[nodiscard]] std::optional<std::array<std::size_t, 2>> row_and_col_axes() const;
  double mean(const Values& terms);
  double mean_square(const Values& values);
  double averaged(State& state, Slot slot, std::size_t i, Weights w, Term fresh);
  Weights square_weights();
  double eps();
  Values averaged_means(State& state, Slot slot, const Values& g, std::size_t axis);
  Factors over_root(const Factors& squared_divisor);
  std::vector<Factors> directions(const Values& g, State& state);
  Factors decay_rate(const Factors& step_size);
  Factors step_size(const Values& x);

  Shape shape_;
};

}  // namespace truestep::testing
