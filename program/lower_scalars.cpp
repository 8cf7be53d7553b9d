// Values that all elements share, and that are not negative.

#include <algorithm>
#include <utility>

#include "truestep/program/lowering.h"

namespace truestep::program {

bool Lowering::is_complement(Id id) const {
  const Node& node = at(id);
  return node.op == Operator::subtract && at(node.in[0]).is(1) && is_fraction(node.in[1]);
}

bool Lowering::has_a_scalar_primitive(Id id) const {
  if (!is_scalar(id)) return false;
  const Node& node = at(id);
  const auto is_one_term = [&](Id part) { return is_scalar(part) && !at(part).is_sum(); };
  if (node.in[0] == kNone || graph_.step_offset(id) || is_complement(id)) return true;
  switch (node.op) {
    case Operator::add:
      return is_one_term(node.in[0]) && is_one_term(node.in[1]);
    case Operator::multiply:
    case Operator::divide:
    case Operator::square: {
      const Product whole = product_of(id);
      return !whole.is_negative && !whole.is_just(id) &&
             std::ranges::all_of(whole.factors,
                                 [&](const Part& part) { return is_scalar(part.node); });
    }
    case Operator::sqrt:
      return is_scalar(node.in[0]) && product_of(node.in[0]).is_just(node.in[0]);
    case Operator::power:
      return is_scalar(node.in[0]) && is_fraction(node.in[1]);
    default:
      return false;
  }
}

/// A setting or a number, of either sign.
std::optional<Register> Lowering::bare_scalar(Id id) {
  const std::optional<Given> bare = given(id);
  if (!bare) return std::nullopt;
  return bare->setting ? emit(Op::setting, {}, static_cast<int>(*bare->setting))
                       : emit({.op = Op::constant, .number = bare->number});
}

Register Lowering::scalar_product(const std::vector<Part>& factors,
                                  const std::vector<Register>& more) {
  std::vector<Register> all;
  all.reserve(factors.size() + more.size());
  for (const Part& part : factors)
    all.push_back(part.is_inverse ? emit(Op::over, {emit(Op::one), scalar(part.node)})
                                  : scalar(part.node));
  all.insert(all.end(), more.begin(), more.end());
  if (all.empty()) return emit(Op::one);
  Register result = all.back();
  for (auto k = all.size() - 1; k-- > 0;) result = emit(Op::times, {all[k], result});
  return result;
}

Register Lowering::scalar(Id id) {
  const std::pair key(id, is_uniform_);
  if (const auto found = scalars_.find(key); found != scalars_.end()) return found->second;
  const Node& node = at(id);
  const auto lowered = [&]() -> Register {
    if (!has_a_scalar_primitive(id)) {
      const bool outer = std::exchange(is_uniform_, true);
      const Register once = value(id);
      is_uniform_ = outer;
      return emit(Op::adopt, {once});
    }
    const double number = node.number.value();
    if (node.is(1)) return emit(Op::one);
    if (node.op == Operator::number && number == std::floor(number) && number > 0 &&
        number < 0x1p24 && node.number.text().size() < 10)
      return emit(Op::whole, {}, static_cast<int>(number));
    if (const std::optional<Register> bare = bare_scalar(id)) return *bare;
    if (const std::optional<int> offset = graph_.step_offset(id))
      return emit(Op::step_count, {}, *offset);
    if (graph_.is_correction(id)) {
      const Node& power = at(node.in[1]);
      return emit(Op::correction, {scalar(power.in[0])}, graph_.step_offset(power.in[1]).value());
    }
    if (node.in[0] == kNone) {
      program_.measures.push_back({node.op, node.span, node.index});
      return emit(Op::measure, {}, static_cast<int>(program_.measures.size() - 1));
    }
    if (node.op == Operator::subtract) return emit(Op::complement, {scalar(node.in[1])});
    if (node.op == Operator::add) return emit(Op::plus, {scalar(node.in[0]), scalar(node.in[1])});
    if (node.op == Operator::sqrt) return emit(Op::scalar_root, {scalar(node.in[0])});
    if (node.op == Operator::power)
      return emit(Op::scalar_power, {scalar(node.in[0]), scalar(node.in[1])});
    return scalar_product(product_of(id).factors);
  };
  const Register result = lowered();
  return scalars_[key] = result;
}

}  // namespace truestep::program
