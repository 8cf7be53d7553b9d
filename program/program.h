#pragma once

// One step as a list of primitives. A formula says what is computed. A program also says which
// other spellings are honest, since each primitive stands for several: docs/envelope.md has them.

#include <memory>
#include <optional>
#include <vector>

#include "truestep/rules/formula/formula.h"

namespace truestep::program {

/// The number of the instruction that computes a value.
using Register = std::uint32_t;

// clang-format off
enum class Op : std::uint8_t {
  // Scalars: the same for every element, and never negative, except for a bare setting or constant.
  one, constant, whole, step_count, setting, measure, adopt,
  plus, complement, times, over, scalar_root, scalar_power, correction, cancelling, addend,
  // Scalars that are made ready to meet elements.
  weight, factor, ratio_factor, product_factor,
  // What a step reads.
  parameter, whole_parameter, gradient, state, total, reduction,
  // The primitives that the named rules are made of.
  spread, negate, add, mix, add_norm, rounded, square, ema, scale, ratio, root, power, max, clamp,
  sign, begin_sum, subtract, subtract_decay, end_sum, keep, store_param,
  // Those without preconditions.
  exact, broadcast, sum, product, loosen, abs, exp, log, cos, raise, less, at_most, equal, select,
  either, whole_numbers, end_long_sum, new_parameter,
};
// clang-format on

constexpr bool is_scalar(Op op) { return op <= Op::product_factor; }
/// Rounding may decide it either way. It is then one of a few whole numbers, and nothing between.
constexpr bool is_a_choice(Op op) {
  return op == Op::sign || op == Op::less || op == Op::at_most || op == Op::equal;
}

/// How an operand enters a `sum` or a `product`.
enum class Role : std::uint8_t {
  plain,
  size_only,   ///< it is no term, but a partial sum may be as large
  split_root,  ///< a factor that is the root of a product, and may be taken factor by factor
  under_root,  ///< one of those factors
};

struct Operand {
  Register from = 0;
  bool is_inverse = false;  ///< it is subtracted, or divides
  Role role = Role::plain;

  friend auto operator<=>(const Operand&, const Operand&) = default;  // NOLINT(*-use-nullptr)
};

/// The roundings of an operation, of which divisions and roots depend on the profile.
struct Roundings {
  int plain = 0, divisions = 0, roots = 0;

  friend auto operator<=>(const Roundings&, const Roundings&) = default;  // NOLINT(*-use-nullptr)
};

struct Instruction {
  Op op = Op::one;
  std::vector<Operand> in;
  /// The setting, slot, reduction or measure; the offset from t; 1 for the root of a variance, and
  /// for a whole exponent.
  int index = 0;
  Roundings roundings;
  Number number;
  /// It is part of an expression of scalars alone, which is computed once, in their own format.
  bool is_uniform = false;
  int line = 0;  ///< for messages

  [[nodiscard]] Register operator[](std::size_t k) const { return in[k].from; }
  [[nodiscard]] auto identity() const {
    return std::tuple(op, in, index, roundings, number.value(), is_uniform);
  }
  bool operator==(const Instruction& other) const { return identity() == other.identity(); }
};

struct Measure {
  formula::Operator what;
  formula::Span span;
  int index;

  bool operator==(const Measure&) const = default;
};

/// What each element adds to one of the formula's reductions.
struct Term {
  std::size_t reduction = 0;
  Register value = 0;
  /// Where this numerator is exactly 0, the term is 0 or NaN whatever its divisor is.
  std::optional<Register> numerator;
  /// Inputs that a setting of 0 has taken out of it. 0 times an infinity would still be NaN.
  std::vector<Register> dropped;
  /// Of an iteration that has a Divisor, the matrix before that.
  std::optional<Register> undivided;

  bool operator==(const Term&) const = default;
};

/// A pass over the elements, whose sums the later ones read.
struct Stage {
  std::vector<Register> code;
  std::vector<Term> terms;

  bool operator==(const Stage&) const = default;
};

/// A setting, or else a number.
struct Given {
  std::optional<Setting> setting;
  Number number;

  [[nodiscard]] const Number& in(const Settings& settings) const {
    return setting ? settings[*setting] : number;
  }
  bool operator==(const Given&) const = default;
};

/// So many times X = a X + (b A + c A A) X, with A = X X^T.
struct Iteration {
  /// max(factor * norm, floor) + addend, which is computed in the iteration's format too.
  struct Divisor {
    std::optional<Given> factor, floor, addend;
    bool operator==(const Divisor&) const = default;
  };

  std::size_t reduction = 0;
  Given count;
  std::vector<std::array<Given, 3>> triples;  ///< the last serves all later iterations
  std::optional<Divisor> divisor;
  /// Its result has one use, as a factor of one term of the new parameter.
  bool is_one_term = false;

  /// The coefficients of each iteration.
  [[nodiscard]] std::vector<std::array<Number, 3>> coefficients(const Settings& settings) const;
  bool operator==(const Iteration&) const = default;
};

struct Program {
  std::vector<Instruction> code;
  std::vector<Measure> measures;
  std::vector<Register> once;  ///< the instructions that all elements share
  std::vector<Stage> stages;
  std::vector<Iteration> iterations;
  std::vector<Register> update;  ///< the last pass

  Register parameter = 0, new_x = 0;
  PerSlot<std::optional<Register>> new_state;
  PerSlot<std::vector<Register>> dropped;  ///< as in a Term
  /// The terms that are taken off the parameter, without decay, if its step is one plain sum.
  std::vector<Register> pushes;
  std::optional<Register> box;      ///< the clamp around that sum
  std::optional<Register> divisor;  ///< h, which is the metric of a projection
  bool subtracts = false;  ///< in each of its spellings, the step has a term that is no decay
  bool has_choices = false;

  bool operator==(const Program&) const = default;
};

Program lower(const formula::Formula& formula, const formula::Specialization& how);

/// The same, remembered. Any thread may ask.
std::shared_ptr<const Program> program_for(const formula::Formula& formula,
                                           const formula::Specialization& how);

/// The program of step t, in a run whose settings may all change.
std::shared_ptr<const Program> program_at(const Rule& rule, const Settings& settings,
                                          std::int64_t t, const formula::TensorFacts& tensor,
                                          std::optional<bool> buffer_is_new = {});

/// Whether a step with these settings feeds a named rule's momentum buffer.
bool feeds_the_buffer(const Rule& rule, const Settings& settings);

}  // namespace truestep::program
