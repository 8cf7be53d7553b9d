#include "truestep/program/lowering.h"

#include <algorithm>
#include <utility>

namespace truestep::program {

Lowering::Lowering(const formula::Formula& formula, const formula::Specialization& how)
    : formula_(formula),
      special_(specialize(formula, how)),
      graph_(special_.graph),
      uses_(graph_.size()),
      zero_(how.zero) {
  std::vector<Id> roots(graph_.new_state.values.begin(), graph_.new_state.values.end());
  roots.push_back(graph_.new_x);
  // Another tensor may need this one's terms.
  std::ranges::copy_if(special_.reductions, std::back_inserter(roots),
                       [&](Id id) { return at(id).span == formula::Span::global; });
  cone_ = graph_.cone(roots);
  for (const Id id : cone_) {
    for (const Id operand : at(id).in) {
      if (operand != kNone) ++uses_[operand];
    }
  }
  find_sums_from_x();
}

// The checker has counted them, but an option or a zero can join two sums or two products.
void Lowering::require_few(std::size_t operands, Id id) const {
  if (operands <= 2 * formula::kMostOperands) return;
  throw formula::error_at(at(id).place,
                          "at these settings a sum or a product has too many operands");
}

Program Lowering::finish() && {
  program_.parameter = emit(Op::parameter);
  for (const Slot slot : kSlots) {
    if (graph_.new_state[slot] == kNone) continue;
    program_.new_state[slot] = value(graph_.new_state[slot]);
    program_.dropped[slot] = dropped_from(formula_.graph.new_state[slot], graph_.new_state[slot]);
  }
  program_.new_x = emit(Op::store_param, {unstored(graph_.new_x)});
  if (is_an_average_of_x_) program_.subtracts = false;
  if (has_branches_) {
    program_.pushes.clear();
    program_.box.reset();
  }
  add_terms_of_reductions();

  std::vector<Register> roots{program_.parameter, program_.new_x};
  for (const Slot slot : kSlots) {
    if (const std::optional<Register> state = program_.new_state[slot]) roots.push_back(*state);
    roots.insert(roots.end(), program_.dropped[slot].begin(), program_.dropped[slot].end());
  }
  program_.update = code_for(roots);
  for (Register k = 0; k < program_.code.size(); ++k) {
    const Instruction& instruction = program_.code[k];
    if (instruction.is_uniform || program::is_scalar(instruction.op)) program_.once.push_back(k);
  }
  return std::move(program_);
}

// What is left may read the input too, but only through earlier steps, or beside a comparison that
// swallows its NaN.
bool Lowering::hides_a_lost_term(Id written, Id left, Operator input) const {
  const auto has = [](const formula::Graph& graph, Id root, const auto& is_it) {
    return std::ranges::any_of(graph.cone(std::array{root}),
                               [&](Id id) { return is_it(graph[id]); });
  };
  const auto is_input = [&](const Node& node) { return node.op == input; };
  const auto is_zero = [&](const Node& node) {
    return node.op == Operator::setting && formula::has(zero_, static_cast<Setting>(node.index));
  };
  const formula::Graph& whole = formula_.graph;
  const auto is_lost = [&](Id factor, Id other) {
    return whole[factor].is_uniform() && has(whole, factor, is_zero) && has(whole, other, is_input);
  };
  const auto loses_a_term = [&](const Node& node) {
    return node.op == Operator::multiply &&
           (is_lost(node.in[0], node.in[1]) || is_lost(node.in[1], node.in[0]));
  };
  const auto compares = [](const Node& node) { return node.is_comparison() && !node.is_uniform(); };
  return (!has(graph_, left, is_input) || has(graph_, left, compares)) &&
         has(whole, written, loses_a_term);
}

std::vector<Register> Lowering::dropped_from(Id written, Id left) {
  std::vector<Register> dropped;
  for (const Operator input : {Operator::parameter, Operator::gradient}) {
    if (zero_ != 0 && formula_.graph.reads(written, input) &&
        (!graph_.reads(left, input) || hides_a_lost_term(written, left, input)))
      dropped.push_back(emit(input == Operator::parameter ? Op::parameter : Op::gradient));
  }
  return dropped;
}

void Lowering::add_terms_of_reductions() {
  const auto chooses = [&](Id id) { return at(id).is_comparison() || at(id).op == Operator::sign; };
  program_.has_choices = std::ranges::any_of(cone_, chooses);
  for (const Id id : cone_) {
    if (!at(id).is_reduction()) continue;
    const auto reduction = static_cast<std::size_t>(at(id).index);
    const Node& summed = at(at(id).in[0]);
    Term term{reduction, value(at(id).in[0])};
    // A comparison would swallow the NaN, and could then give anything.
    if (summed.op == Operator::square && at(id).op != Operator::newton_schulz &&
        !program_.has_choices) {
      const std::vector<Part> factors = product_of(summed.in[0]).factors;
      const auto first = std::ranges::find_if(factors, [&](const Part& part) {
        return !part.is_inverse && !at(part.node).is_uniform();
      });
      if (factors.size() > 1 && first != factors.end()) term.numerator = value(first->node);
    }
    if (at(id).op == Operator::newton_schulz) add_iteration(id, term);
    term.dropped = dropped_from(formula_.reductions[reduction].node, id);
    const std::size_t stage = formula_.reductions[reduction].stage;
    program_.stages.resize(std::max(program_.stages.size(), stage + 1));
    program_.stages[stage].terms.push_back(term);
  }
  for (Stage& stage : program_.stages) {
    std::vector<Register> roots;
    for (const Term& term : stage.terms) {
      roots.insert(roots.end(), {term.value, term.numerator.value_or(term.value),
                                 term.undivided.value_or(term.value)});
      roots.insert(roots.end(), term.dropped.begin(), term.dropped.end());
    }
    stage.code = code_for(roots);
  }
}

std::vector<Register> Lowering::code_for(const std::vector<Register>& roots) const {
  std::vector<bool> is_needed(program_.code.size());
  for (const Register root : roots) is_needed[root] = true;
  std::vector<Register> code;
  for (auto k = static_cast<Register>(is_needed.size()); k-- > 0;) {
    const Instruction& instruction = program_.code[k];
    if (!is_needed[k] || instruction.is_uniform || program::is_scalar(instruction.op)) continue;
    for (const Operand& operand : instruction.in) is_needed[operand.from] = true;
    code.push_back(k);
  }
  std::ranges::reverse(code);
  return code;
}

Register Lowering::emit(Instruction instruction) {
  instruction.is_uniform = is_uniform_;
  instruction.line = line_;
  // Two decimals may differ beyond a double's digits.
  const auto [found, is_new] = emitted_.try_emplace(instruction.identity(), program_.code.size());
  if (!is_new && program_.code[found->second].number.text() == instruction.number.text())
    return found->second;
  program_.code.push_back(std::move(instruction));
  return static_cast<Register>(program_.code.size() - 1);
}

Register Lowering::emit(Op op, std::initializer_list<Register> operands, int index) {
  Instruction instruction{.op = op, .index = index};
  for (const Register operand : operands) instruction.in.push_back({operand});
  return emit(std::move(instruction));
}

Register Lowering::exact(double number) {
  return emit({.op = Op::exact, .number = Number::binary(number)});
}

Register Lowering::loosened(Register a, Roundings roundings) {
  return emit({.op = Op::loosen, .in = {{a}}, .roundings = roundings});
}

Register Lowering::value(Id id) {
  const std::pair key(id, is_uniform_);
  if (const auto found = values_.find(key); found != values_.end()) return found->second;
  const int outer_line = std::exchange(line_, at(id).place.line);
  Register result = at(id).is_uniform() ? uniform_value(id) : computed(id);
  const Operator op = at(id).op;
  const bool is_widened =
      op == Operator::state || at(id).is_sum() || op == Operator::multiply ||
      op == Operator::square ||
      (at(id).is_uniform() && at(id).in[0] == kNone && program_.code[result].op != Op::exact);
  if (at(id).is_whole && is_widened) result = emit(Op::whole_numbers, {result});
  line_ = outer_line;
  return values_[key] = result;
}

Register Lowering::uniform_value(Id id) {
  const Node& node = at(id);
  // Every format holds these.
  const double number = node.number.value();
  if (node.op == Operator::number && number <= 256 && 4 * number == std::floor(4 * number) &&
      round_to(Format::bfloat16, number) == number && node.number.text().size() < 8)
    return exact(number);
  if (node.op == Operator::negate) return emit(Op::negate, {value(node.in[0])});
  if (const std::optional<Register> bare = bare_scalar(id)) return emit(Op::spread, {*bare});
  if (has_a_scalar_primitive(id))
    return emit(Op::spread, {emit(Op::addend, {scalar(id), emit(Op::one)})});
  if (is_uniform_) return computed(id);
  is_uniform_ = true;
  const Register once = value(id);
  is_uniform_ = false;
  return emit(Op::broadcast, {once});
}

Register Lowering::maximum(Register a, Register b, bool is_minimum) {
  if (!is_minimum) return emit(Op::max, {a, b});
  return emit(Op::negate, {emit(Op::max, {emit(Op::negate, {a}), emit(Op::negate, {b})})});
}

Register Lowering::clamp(const Node& node, Register inner) {
  const std::optional<Register> low = bare_scalar(node.in[1]);
  const std::optional<Register> high = bare_scalar(node.in[2]);
  if (low && high && at(node.in[1]).limits.hi <= at(node.in[2]).limits.lo)
    return emit(Op::clamp, {inner, *low, *high});
  if (at(node.in[1]).limits.hi > -HUGE_VAL) inner = maximum(inner, value(node.in[1]), false);
  return at(node.in[2]).limits.lo < HUGE_VAL ? maximum(inner, value(node.in[2]), true) : inner;
}

Register Lowering::power(const Node& node) {
  const auto [base, exponent, unused] = node.in;
  const Node& inner =
      at(base).op == Operator::add && is_scalar(at(base).in[1]) ? at(at(base).in[0]) : at(base);
  if (inner.op == Operator::sqrt && is_fraction(exponent))
    return emit(Op::power, {value(base), scalar(exponent)});
  // A power may be a running product, or a few multiplications.
  const double count = at(exponent).number.value();
  if (at(exponent).op == Operator::number && count == std::floor(count) && count <= 64) {
    return loosened(emit(Op::raise, {value(base), exact(count)}, 1), {static_cast<int>(count)});
  }
  return emit(Op::raise, {loosened(value(base), {1}), value(exponent)});
}

Register Lowering::computed(Id id) {
  const Node& node = at(id);
  const auto operand = [&](std::size_t k) { return value(node.in.at(k)); };
  // clang-format off
  switch (node.op) {
    case Operator::parameter: return emit(Op::parameter);
    case Operator::gradient: return emit(Op::gradient);
    case Operator::state: return emit(Op::state, {}, node.index);
    case Operator::sum: case Operator::mean: case Operator::newton_schulz:
      return emit(Op::reduction, {}, node.index);
    case Operator::kept:
      if (node.index == kNone) return emit(Op::new_parameter, {unstored(node.in[0])});
      return emit(Op::keep, {operand(0)}, node.index);
    case Operator::add: case Operator::subtract: return sum(id);
    case Operator::negate: case Operator::multiply: case Operator::divide: return product(product_of(id));
    case Operator::square: return emit(Op::square, {operand(0)});
    case Operator::sqrt: return root(id, false);
    case Operator::power: return power(node);
    case Operator::abs: return emit(Op::abs, {operand(0)});
    case Operator::sign: return emit(Op::sign, {operand(0)});
    case Operator::exp: return emit(Op::exp, {operand(0)});
    case Operator::log: return emit(Op::log, {operand(0)});
    case Operator::cos: return emit(Op::cos, {operand(0)});
    case Operator::mod: throw Unsupported("the operands of mod overflow");
    case Operator::less: return emit(Op::less, {operand(0), operand(1)});
    case Operator::at_most: return emit(Op::at_most, {operand(0), operand(1)});
    case Operator::equal: return emit(Op::equal, {operand(0), operand(1)});
    case Operator::invert: return emit(Op::select, {operand(0), exact(0), exact(1)});
    case Operator::both: return emit(Op::select, {operand(0), operand(1), exact(0)});
    case Operator::either: return emit(Op::select, {operand(0), exact(1), operand(1)});
    case Operator::where: return emit(Op::select, {operand(0), operand(1), operand(2)});
    case Operator::clamp: return clamp(node, operand(0));
    case Operator::min: case Operator::max: {
      const Register first = operand(0);
      return maximum(first, operand(1), node.op == Operator::min);
    }
    default: throw std::logic_error("a formula's graph has a node that is not resolved");
  }
  // clang-format on
}

Program lower(const formula::Formula& formula, const formula::Specialization& how) {
  return Lowering(formula, how).finish();
}

}  // namespace truestep::program
