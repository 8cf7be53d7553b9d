// Products and roots.

#include <algorithm>

#include "truestep/program/lowering.h"

namespace truestep::program {

void Lowering::add_factors(Id id, bool is_inverse, Product& product) const {
  const Node& node = at(id);
  if (node.op == Operator::negate) {
    product.is_negative = !product.is_negative;
    add_factors(node.in[0], is_inverse, product);
  } else if (node.op == Operator::multiply || node.op == Operator::divide) {
    add_factors(node.in[0], is_inverse, product);
    add_factors(node.in[1], is_inverse != (node.op == Operator::divide), product);
  } else if (node.op == Operator::square && is_scalar(node.in[0])) {
    add_factors(node.in[0], is_inverse, product);
    add_factors(node.in[0], is_inverse, product);
  } else if (node.is(1)) {
    require_few(++product.ones, id);
  } else {
    product.factors.push_back({id, is_inverse});
    require_few(product.factors.size(), id);
  }
}

Product Lowering::product_of(Id id, bool is_negative) const {
  Product product{is_negative};
  add_factors(id, false, product);
  return product;
}

/// A mean square less a squared mean, which is 0 where it comes out below that.
bool Lowering::is_variance(Id id) const {
  const Node& node = at(id);
  if (node.op == Operator::subtract)
    return at(node.in[1]).op == Operator::square && at(node.in[0]).limits.lo >= 0;
  const bool is_scaled =
      node.op == Operator::add || node.op == Operator::multiply || node.op == Operator::divide;
  return is_scaled && is_scalar(node.in[1]) && is_variance(node.in[0]);
}

// Each further factor may have a root of its own, and a division outside the root.
Register Lowering::root(Id id, bool may_be_split) {
  const Id radicand = at(id).in[0];
  const Register whole = emit(Op::root, {value(radicand)}, is_variance(radicand) ? 1 : 0);
  const std::vector<Part> factors = product_of(radicand).factors;
  const int more = static_cast<int>(factors.size()) - 1;
  const bool is_inverse = more == 0 && factors[0].is_inverse;
  return may_be_split || (more <= 0 && !is_inverse) ? whole : loosened(whole, {0, more + 1, more});
}

/// c, if the divisor is sqrt(v / c + a) + b or a power of that, for a correction c. The scalars a
/// and b may be missing.
Id Lowering::correction_in(Id divisor) const {
  const auto without_a_scalar = [&](Id id) {
    const auto [a, b, unused] = at(id).in;
    return at(id).op != Operator::add ? id : is_scalar(b) ? a : is_scalar(a) ? b : id;
  };
  if (at(divisor).is_uniform()) return kNone;
  if (at(divisor).op == Operator::power && is_fraction(at(divisor).in[1]))
    divisor = at(divisor).in[0];
  const Node& root = at(without_a_scalar(divisor));
  if (root.op != Operator::sqrt) return kNone;
  const Product radicand = product_of(without_a_scalar(root.in[0]));
  if (radicand.is_negative || radicand.factors.size() != 2) return kNone;
  const auto correction = std::ranges::find(radicand.factors, true, &Part::is_inverse);
  const bool has_one = std::ranges::count(radicand.factors, true, &Part::is_inverse) == 1;
  return has_one && graph_.is_correction(correction->node) ? correction->node : kNone;
}

// An implementation may multiply through by c under the root, and by sqrt(c) outside it.
Register Lowering::corrected_divisor(Id id, Id correction) {
  const auto with_addend = [&](Id sum, Register folded, const auto& lower_the_rest) {
    if (at(sum).op != Operator::add) return lower_the_rest(sum);
    const bool is_first = is_scalar(at(sum).in[0]);
    const Register rest = lower_the_rest(at(sum).in[is_first ? 1 : 0]);
    const Register addend = emit(Op::addend, {scalar(at(sum).in[is_first ? 0 : 1]), folded});
    return emit(Op::add, {rest, emit(Op::spread, {addend})});
  };
  if (at(id).op == Operator::power)
    return emit(Op::power, {corrected_divisor(at(id).in[0], correction), scalar(at(id).in[1])});
  const Register c = scalar(correction);
  return with_addend(id, emit(Op::scalar_root, {c}), [&](Id root) {
    const Id radicand = at(root).in[0];
    return emit(Op::root, {with_addend(radicand, c, [&](Id quotient) { return value(quotient); })},
                is_variance(radicand) ? 1 : 0);
  });
}

Register Lowering::general_product(Register scalars, const std::vector<Part>& factors,
                                   std::vector<Operand> operands) {
  Roundings roundings;
  for (std::size_t k = 0; k < factors.size(); ++k) {
    ++(factors[k].is_inverse ? roundings.divisions : roundings.plain);
    if (operands[k].role != Role::split_root) continue;
    const std::vector<Part> inner = product_of(at(factors[k].node).in[0]).factors;
    roundings.divisions += static_cast<int>(inner.size());
    roundings.roots += static_cast<int>(inner.size()) - 1;
    for (const Part& part : inner)
      operands.push_back(
          {value(part.node), part.is_inverse != factors[k].is_inverse, Role::under_root});
  }
  operands.insert(operands.begin(),
                  {emit({.op = Op::product_factor, .in = {{scalars}}, .roundings = roundings})});
  return emit({.op = Op::product, .in = std::move(operands)});
}

Register Lowering::product(const Product& factors, std::vector<Register> more_scalars) {
  std::vector<Part> scalars, others;
  std::vector<Operand> operands;
  for (const Part& part : factors.factors)
    (is_scalar(part.node) ? scalars : others).push_back(part);
  std::ranges::stable_sort(others, {}, &Part::is_inverse);
  const bool is_alone =
      factors.factors.size() == 1 && !factors.factors[0].is_inverse && more_scalars.empty();
  for (const Part& part : others) {
    const Node& node = at(part.node);
    if (const Id correction = part.is_inverse ? correction_in(part.node) : kNone;
        correction != kNone) {
      more_scalars.push_back(emit(Op::cancelling, {emit(Op::scalar_root, {scalar(correction)})}));
      operands.push_back({corrected_divisor(part.node, correction), true});
    } else if (!is_alone && node.op == Operator::sqrt &&
               product_of(node.in[0]).factors.size() > 1) {
      operands.push_back({root(part.node, true), part.is_inverse, Role::split_root});
    } else {
      operands.push_back({value(part.node), part.is_inverse});
    }
  }
  const auto with_its_sign = [&](Register a) {
    return factors.is_negative ? emit(Op::negate, {a}) : a;
  };
  if (is_alone) return with_its_sign(value(factors.factors[0].node));
  if (factors.factors.empty() && more_scalars.empty()) return with_its_sign(exact(1));

  const Register by = scalar_product(scalars, more_scalars);
  if (operands.empty())
    return with_its_sign(emit(Op::spread, {emit(Op::addend, {by, emit(Op::one)})}));
  const bool is_plain = !operands[0].is_inverse &&
                        std::ranges::count(operands, Role::split_root, &Operand::role) == 0;
  if (is_plain && operands.size() == 2 && others[0] == others[1])
    operands = {{emit(Op::square, {operands[0].from})}};
  if (is_plain && operands.size() == 1) {
    const Register a = with_its_sign(operands[0].from);
    return program_.code[by].op == Op::one ? a : emit(Op::scale, {emit(Op::factor, {by}), a});
  }
  if (is_plain && operands.size() == 2 && operands[1].is_inverse &&
      at(others[1].node).limits.lo >= 0) {
    program_.divisor = operands[1].from;
    return emit(Op::ratio,
                {emit(Op::ratio_factor, {by}), with_its_sign(operands[0].from), operands[1].from});
  }
  return with_its_sign(general_product(by, others, std::move(operands)));
}

}  // namespace truestep::program
