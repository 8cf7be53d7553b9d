#pragma once

#include <compare>

#include "truestep/oracle/judge/tensor_model.h"

namespace truestep::oracle {

/// One element at one step. Earlier steps sort first.
struct Position {
  std::int64_t step = 0;
  std::size_t tensor = 0;
  std::size_t element = 0;
  std::size_t row = 0;

  friend auto operator<=>(const Position&, const Position&) = default;  // NOLINT(*-use-nullptr)
};

/// What is true of all the values that are outside.
struct Errors {
  static constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

  Errors() { state_from.values.fill(kNever); }

  /// The first step at which each array is wrong.
  std::int64_t param_from = kNever;
  PerSlot<std::int64_t> state_from;
  bool all_unchanged = true;              ///< each is what it was before the step
  bool all_not_finite_at_zero_lr = true;  ///< each is a NaN or infinite parameter, where lr is 0

  /// Takes in a judged block that has some.
  void add(const TensorModel& model, std::size_t row, const Block& block, const Counts& counts);
  void add(const Errors& other);
};

struct Tally {
  Counts all;
  std::vector<Counts> by_tensor;
  std::optional<Position> first_outside;
  Errors errors;
};

}  // namespace truestep::oracle
