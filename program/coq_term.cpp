#include "truestep/program/coq_term.h"

#include <map>
#include <span>
#include <stdexcept>

#include "truestep/program/checked.h"

namespace truestep::program {
namespace {

using Terms = std::vector<std::string>;

std::string bracketed(const std::string& term) {
  return term.find_first_of(" -") == std::string::npos ? term : "(" + term + ")";
}

std::string applied(std::string word, const Terms& arguments) {
  for (const std::string& argument : arguments) word += " " + bracketed(argument);
  return word;
}

std::string numeral(std::integral auto n) { return std::to_string(n); }

std::string listed(const Terms& entries) {
  std::string list = "nil";
  for (std::size_t i = entries.size(); i > 0; --i) list = applied("cons", {entries[i - 1], list});
  return list;
}

std::string dyadic(const char* word, const Number& number) {
  const auto [odd, exponent] = odd_times_a_power(number.value());
  return applied(word, {numeral(odd), numeral(exponent)});
}

std::string charged(Roundings roundings) { return numeral(roundings_in_all(roundings)); }

/// The word for an instruction that is nothing but its operands.
const char* plain_word(Op op) {
  // clang-format off
  static const std::map<Op, const char*> words{
      {Op::one, "One"}, {Op::adopt, "Adopt"}, {Op::plus, "Plus"}, {Op::complement, "Complement"},
      {Op::times, "Times"}, {Op::over, "Over"}, {Op::scalar_root, "ScalarRoot"},
      {Op::scalar_power, "ScalarPower"}, {Op::cancelling, "Cancelling"}, {Op::addend, "Addend"},
      {Op::gradient, "Gradient"}, {Op::spread, "Spread"}, {Op::negate, "Negate"}, {Op::add, "Add"},
      {Op::mix, "Mix"}, {Op::add_norm, "AddNorm"}, {Op::rounded, "Rounded"},
      {Op::broadcast, "Rounded"}, {Op::square, "Square"}, {Op::ema, "Ema"}, {Op::scale, "Scale"},
      {Op::ratio, "Ratio"}, {Op::root, "Root"}, {Op::power, "Power"}, {Op::max, "Max"},
      {Op::sign, "Sign"}, {Op::begin_sum, "BeginSum"}, {Op::subtract, "Subtract"},
      {Op::subtract_decay, "SubtractDecay"}, {Op::end_sum, "EndSum"}, {Op::keep, "Keep"},
      {Op::store_param, "StoreParam"}, {Op::abs, "Abs"}, {Op::exp, "Exp"}, {Op::log, "Log"},
      {Op::cos, "Cos"}, {Op::raise, "Raise"}, {Op::less, "Less"}, {Op::at_most, "AtMost"},
      {Op::equal, "Equal"}, {Op::select, "Select"}, {Op::either, "Either"},
      {Op::whole_numbers, "Whole"}, {Op::new_parameter, "new_parameter"}};
  // clang-format on
  const auto found = words.find(op);
  if (found == words.end())
    throw std::logic_error("Coq has no word for instruction " + numeral(static_cast<int>(op)));
  return found->second;
}

/// Gives each instruction that is used a `let` of its own.
class Transcript {
 public:
  explicit Transcript(const Program& program) : program_(program), names_(program.code.size()) {}

  std::string formula(const Rule& rule) {
    Terms any_sign, results{applied("pair", {"0", name_of(program_.new_x)})}, summed;
    for (const Setting setting : kSettings) {
      if (is_signed(rule.kind_of(setting))) any_sign.push_back(numeral(static_cast<int>(setting)));
    }
    for (const Slot slot : kSlots) {
      if (const auto state = program_.new_state[slot])
        results.push_back(applied("pair", {numeral(coq_slot(slot)), name_of(*state)}));
    }
    for (const Stage& stage : program_.stages) {
      for (const Term& term : stage.terms) summed.push_back(name_of(term.value));
    }
    return lets_ + applied("Formula", {listed(any_sign), listed(results), listed(summed)});
  }

 private:
  std::string name_of(Register k) {
    if (!names_[k].empty()) return names_[k];
    const std::string term = term_of(program_.code[k]);
    if (bracketed(term) == term) return names_[k] = term;
    names_[k] = "r" + numeral(++named_);
    lets_ += "let " + names_[k] + " := " + term + " in\n  ";
    return names_[k];
  }

  static std::string number_of(const Instruction& number) {
    if (number.op == Op::constant) return dyadic("Literal", number.number);
    const auto index = static_cast<std::size_t>(number.index);
    return applied("Named", {numeral(number.op == Op::measure ? coq_setting(index) : index)});
  }

  std::string sum(const Instruction& instruction) {
    std::string terms = "NoTerm";
    for (const Operand& term : instruction.in)
      terms = applied(term.role == Role::plain ? "Term" : "SizeOnly", {terms, name_of(term.from)});
    return applied("Sum", {charged(instruction.roundings), terms});
  }

  std::string product(const Instruction& instruction) {
    std::string factors = "NoFactor";
    for (const Operand& factor : std::span(instruction.in).subspan(1)) {
      const char* const role = factor.role == Role::plain        ? "Extra.Plain"
                               : factor.role == Role::split_root ? "Extra.Split"
                                                                 : "Extra.Under";
      factors = applied(
          "By", {role, factors, factor.is_inverse ? "true" : "false", name_of(factor.from)});
    }
    return applied("Multiply", {charged(program_.code[instruction[0]].roundings),
                                name_of(instruction[0]), factors});
  }

  std::string term_of(const Instruction& instruction) {
    if (is_a_number(instruction.op)) return applied("Setting", {number_of(instruction)});
    if (is_part_of_its_use(instruction.op)) return name_of(instruction[0]);
    const auto in = [&](std::size_t k) { return name_of(instruction[k]); };
    const auto source = [&](std::size_t k) -> const auto& { return program_.code[instruction[k]]; };
    const int index = instruction.index;
    const std::string step = "Z.of_nat t + " + bracketed(numeral(index));
    switch (instruction.op) {
      case Op::whole:
        return applied("Count", {numeral(index)});
      case Op::step_count:
        return applied("Count", {step});
      case Op::correction:
        return applied("Correction", {in(0), applied("Z.to_nat", {step})});
      case Op::parameter:
        return "Old 0";
      case Op::state:
        return applied("Old", {numeral(coq_slot(static_cast<Slot>(index)))});
      case Op::total:
      case Op::reduction:
        return applied("Reduced", {numeral(coq_reduction(index, instruction.op))});
      case Op::exact:
        return dyadic("Exact", instruction.number);
      case Op::clamp:
        return applied("Clamp", {in(0), number_of(source(1)), number_of(source(2))});
      case Op::sum:
        return sum(instruction);
      case Op::product:
        return product(instruction);
      case Op::loosen:
        return applied("Loosen", {charged(instruction.roundings),
                                  numeral(instruction.roundings.plain), in(0)});
      case Op::end_long_sum:
        return applied("EndLongSum", {numeral(instruction.roundings.plain), in(0)});
      default:
        break;
    }
    if (instruction.op == Op::spread && is_a_number(source(0).op))
      return applied("Bare", {number_of(source(0))});
    if (instruction.op == Op::raise && index == 1)
      return applied("WholePower", {numeral(static_cast<int>(source(1).number.value())), in(0)});
    Terms operands;
    for (const Operand& operand : instruction.in) operands.push_back(name_of(operand.from));
    return applied(plain_word(instruction.op), operands);
  }

  const Program& program_;
  Terms names_;
  std::string lets_;
  int named_ = 0;
};

}  // namespace

std::string coq_term(const Program& program, const Rule& rule) {
  return Transcript(program).formula(rule);
}

}  // namespace truestep::program
