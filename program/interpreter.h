#pragma once

// A program run on one element at a time, where scalars and elements are numbers of one type S:
// exact ones, MPFI's intervals or Coq's terms. The envelope runs tiles of elements instead.

#include <span>
#include <string>

#include "truestep/program/scalars.h"

namespace truestep::program {

/// A primitive has no value here. That is an error only if a result depends on it.
class Undefined : public InputError {
 public:
  using InputError::InputError;
};

template <class Algebra, class Ops, class S>
class Interpreter {
 public:
  Ops ops;

  /// Computes what all elements share.
  void begin_step(std::shared_ptr<const Program> program, const StepInputs& step,
                  Algebra algebra = {}) {
    program_ = std::move(program);
    values_.resize(program_->code.size());
    undefined_.assign(values_.size(), std::nullopt);
    has_undefined_ = false;
    for (const Register k : program_->once) {
      guarded(k, [&] {
        if (is_scalar(program_->code[k].op)) return run_scalar(*program_, k, step, algebra, *this);
        values_[k] = computed(program_->code[k]);
      });
    }
  }

  /// Runs a pass. `read(op, index)` gives the element's parameter, gradient, state or reduction.
  template <class Read>
  void run(std::span<const Register> code, const Read& read) {
    for (const Register k : code) {
      const Instruction& instruction = program_->code[k];
      if (instruction.op <= Op::reduction) {
        values_[k] = read(instruction.op, instruction.index);
      } else {
        guarded(k, [&] { values_[k] = computed(instruction); });
      }
    }
  }

  /// Throws Undefined if it has no value.
  [[nodiscard]] const S& result(Register k) const {
    if (has_undefined_ && undefined_[k]) throw Undefined(*undefined_[k]);
    return values_[k];
  }
  [[nodiscard]] const Program& program() const { return *program_; }

  [[nodiscard]] const S& scalar(Register k) const { return values_[k]; }
  void put(Register k, S value) { values_[k] = std::move(value); }

 private:
  static constexpr bool kIsGeneral = requires(Ops o, S a) { o.raise(a, a); };

  /// A choice reads only the operand that it chooses.
  [[nodiscard]] const std::optional<std::string>* undefined_operand(
      const Instruction& instruction) const {
    for (std::size_t k = 0; k < instruction.in.size(); ++k) {
      if constexpr (kIsGeneral) {
        if (instruction.op == Op::select && k > 0 &&
            ops.is_true(values_[instruction[0]]) != (k == 1))
          continue;
      }
      if (undefined_[instruction[k]]) return &undefined_[instruction[k]];
    }
    return nullptr;
  }

  template <class Work>
  void guarded(Register k, const Work& work) {
    if (has_undefined_) {
      const auto* const inherited = undefined_operand(program_->code[k]);
      undefined_[k] = inherited != nullptr ? *inherited : std::nullopt;
      if (inherited != nullptr) return;
    }
    try {
      work();
    } catch (const Undefined& error) {
      undefined_[k] = error.what();
      has_undefined_ = true;
    }
  }

  S computed(const Instruction& instruction) {
    const auto in = [&](std::size_t k) -> const S& { return values_[instruction[k]]; };
    // clang-format off
    switch (instruction.op) {
      case Op::spread: return ops.spread(in(0));
      case Op::negate: return ops.negate(in(0));
      case Op::add: return ops.add(in(0), in(1));
      case Op::mix: return ops.mix(in(0), in(1));
      case Op::add_norm: return ops.add_norm(in(0), in(1));
      case Op::rounded: return ops.rounded(in(0));
      case Op::square: return ops.square(in(0));
      case Op::ema: return ops.ema(in(0), in(1), in(2));
      case Op::scale: return ops.scale(in(0), in(1));
      case Op::ratio: return ops.ratio(in(0), in(1), in(2));
      case Op::power: return ops.power(in(0), in(1));
      case Op::max: return ops.max(in(0), in(1));
      case Op::clamp: return ops.clamp(in(0), in(1), in(2));
      case Op::sign: return ops.sign(in(0));
      case Op::begin_sum: return ops.begin_sum(in(0));
      case Op::subtract: return ops.subtract(in(0), in(1));
      case Op::subtract_decay: return ops.subtract_decay(in(0), in(1));
      case Op::end_sum: return ops.end_sum(in(0));
      case Op::keep: return ops.keep(in(0));
      case Op::store_param: return ops.store_param(in(0));
      case Op::root:
        if constexpr (kIsGeneral) {
          if (instruction.index == 0) ops.require_a_root(in(0));
        }
        return ops.root(in(0));
      default: break;
    }
    // clang-format on
    if constexpr (kIsGeneral) return computed_in_general(instruction);
    throw Unsupported("this arithmetic has only the primitives of the named rules");
  }

  S computed_in_general(const Instruction& instruction) {
    const auto in = [&](std::size_t k) -> const S& { return values_[instruction[k]]; };
    // clang-format off
    switch (instruction.op) {
      case Op::exact: return S(instruction.number.value());
      case Op::sum: return sum_of(instruction);
      case Op::product: return product_of(instruction);
      case Op::abs: return ops.max(in(0), ops.negate(in(0)));
      case Op::exp: return ops.exponential(in(0));
      case Op::log: return ops.logarithm(in(0));
      case Op::cos: return ops.cosine(in(0));
      case Op::raise: return ops.raise(in(0), in(1));
      case Op::less: return ops.if_less(in(0), in(1), S(1), S(0));
      case Op::at_most: return ops.if_less(in(1), in(0), S(0), S(1));
      case Op::equal: return ops.if_less(in(0), in(1), S(0), ops.if_less(in(1), in(0), S(0), S(1)));
      case Op::select: return ops.if_less(S(0), in(0), in(1), in(2));
      default: return in(0);  // the rest only say how it may be rounded
    }
    // clang-format on
  }

  S sum_of(const Instruction& instruction) {
    S sum(0);
    for (const Operand& term : instruction.in) {
      if (term.role == Role::plain) sum = ops.mix(sum, values_[term.from]);
    }
    return sum;
  }

  S product_of(const Instruction& instruction) {
    S numerator(1), divisor(1);
    for (const Operand& factor : std::span(instruction.in).subspan(1)) {
      S& side = factor.is_inverse ? divisor : numerator;
      if (factor.role != Role::under_root) side = ops.scale(side, values_[factor.from]);
    }
    return ops.ratio(values_[instruction[0]], numerator, divisor);
  }

  std::shared_ptr<const Program> program_;
  std::vector<S> values_;
  std::vector<std::optional<std::string>> undefined_;  ///< why
  bool has_undefined_ = false;
};

}  // namespace truestep::program
