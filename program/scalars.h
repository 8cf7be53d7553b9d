#pragma once

// The meaning of a program's scalar instructions, over any algebra: exact, enclosed or traced.

#include "truestep/program/program.h"

namespace truestep::program {

/// What a step is given, beside its tensors.
struct StepInputs {
  const Settings& settings;
  std::int64_t t;
  const formula::TensorFacts& tensor;
};

/// `registers` has scalar(k), and put(k, result) for each type of result.
template <class Algebra, class Registers>
void run_scalar(const Program& program, Register k, const StepInputs& step, Algebra& a,
                Registers& registers) {
  const Instruction& instruction = program.code[k];
  const int index = instruction.index;
  const auto in = [&](std::size_t operand) -> decltype(auto) {
    return registers.scalar(instruction[operand]);
  };
  const auto put = [&](auto result) { registers.put(k, std::move(result)); };
  // clang-format off
  switch (instruction.op) {
    case Op::one: return put(a.one());
    case Op::constant: return put(a.constant(instruction.number));
    case Op::whole: return put(a.whole(index));
    case Op::step_count: return put(a.step_count(step.t, index));
    case Op::setting: return put(a.setting(static_cast<Setting>(index), step.settings[static_cast<Setting>(index)]));
    case Op::measure: {
      const auto [what, span, of] = program.measures[index];
      return put(a.constant(Number::binary(formula::measure(what, span, of, step.tensor))));
    }
    case Op::adopt: return put(a.adopt(in(0)));
    case Op::plus: return put(a.plus(in(0), in(1)));
    case Op::complement: return put(a.complement(in(0)));
    case Op::times: return put(a.times(in(0), in(1)));
    case Op::over: return put(a.over(in(0), in(1)));
    case Op::scalar_root: return put(a.root(in(0)));
    case Op::scalar_power: return put(a.power(in(0), in(1)));
    case Op::correction: return put(a.correction(in(0), step.t, index));
    case Op::cancelling: return put(a.cancelling(in(0)));
    case Op::addend: return put(a.addend(in(0), in(1)));
    case Op::weight: return put(a.weight(in(0)));
    case Op::factor: return put(a.factor(in(0)));
    case Op::ratio_factor: return put(a.ratio_factor(in(0)));
    case Op::product_factor: return put(a.product_factor(in(0), instruction.roundings));
    default: throw std::logic_error("an instruction is no scalar");
  }
  // clang-format on
}

}  // namespace truestep::program
