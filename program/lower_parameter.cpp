// The new parameter. Its sum is written out term by term, since each term that is added to x by
// itself costs a rounding at the size of x. The last rounding is left to the store.

#include <algorithm>
#include <utility>

#include "truestep/program/lowering.h"

namespace truestep::program {

void Lowering::find_sums_from_x() {
  const auto is_a_shrink = [&](Id factor) {
    return at(factor).is_sum() && at(at(factor).in[0]).is(1);
  };
  for (Id id = 0; id < graph_.size(); ++id) {
    const Operator op = at(id).op;
    const auto [a, b, unused] = at(id).in;
    starts_at_x_.push_back(op == Operator::parameter || (at(id).is_sum() && starts_at_x(a)) ||
                           (op == Operator::add && starts_at_x(b)) ||
                           (op == Operator::multiply && ((is_a_shrink(b) && starts_at_x(a)) ||
                                                         (is_a_shrink(a) && starts_at_x(b)))));
  }
}

// A sum that has another use is formed once, and is not multiplied out. Nor are scalars, but for
// the 1 - k that shrinks the parameter.
void Lowering::write_out(Product product, bool through_averages, std::vector<Product>& terms,
                         bool& met_an_average) const {
  std::vector<Part>& factors = product.factors;
  const bool is_bare = factors.size() == 1;
  const auto is_shrinking = [&](const Part& part) {
    return factors.size() == 2 && at(at(part.node).in[0]).is(1) &&
           std::ranges::any_of(factors, [&](const Part& other) {
             return !other.is_inverse && starts_at_x(other.node);
           });
  };
  const auto opens = [&](const Part& part) {
    const Node& node = at(part.node);
    if (part.is_inverse || !node.is_sum() ||
        std::max(terms.size(), factors.size()) >= formula::kMostOperands)
      return false;
    if (is_shrinking(part)) return true;
    if (node.is_uniform() || (uses_[part.node] > 1 && (!is_bare || starts_at_x(part.node))))
      return false;
    if (!is_bare && starts_at_x(part.node) && std::ranges::any_of(factors, [&](const Part& other) {
          return at(other.node).is_sum() && is_shrinking(other);
        }))
      return false;
    if (!average_among(terms_of(part.node))) return true;
    met_an_average = true;
    return through_averages;
  };
  const auto opened = std::ranges::find_if(factors, opens);
  if (opened == factors.end()) return terms.push_back(std::move(product));
  const Node& sum = at(opened->node);
  const bool keeps_its_base = is_shrinking(*opened);
  for (std::size_t k = 0; k < 2; ++k) {
    Product part =
        product_of(sum.in[k], product.is_negative != (k == 1 && sum.op == Operator::subtract));
    part.factors.insert(part.factors.begin(), factors.begin(), opened);
    part.factors.insert(part.factors.end(), opened + 1, factors.end());
    if (keeps_its_base) {
      terms.push_back(std::move(part));
    } else {
      write_out(std::move(part), through_averages, terms, met_an_average);
    }
  }
}

/// Nothing if x, or an earlier such sum, is not one of its terms.
std::optional<Register> Lowering::parameter_sum(Id id, bool through_averages,
                                                bool& met_an_average) {
  std::vector<Product> terms;
  if (at(id).is_sum()) {
    write_out(product_of(at(id).in[0]), through_averages, terms, met_an_average);
    write_out(product_of(at(id).in[1], at(id).op == Operator::subtract), through_averages, terms,
              met_an_average);
  } else {
    write_out(product_of(id), through_averages, terms, met_an_average);
  }
  const auto first = std::ranges::find_if(terms, [&](const Product& one) {
    return one.factors.size() == 1 && one.is_just(one.factors[0].node) &&
           one.factors[0].node != id && starts_at_x(one.factors[0].node);
  });
  if (first == terms.end()) return std::nullopt;
  const Id base = first->factors[0].node;
  terms.erase(first);

  const bool is_x = at(base).op == Operator::parameter;
  const Register start =
      is_x ? emit(Op::whole_parameter, {program_.parameter}) : emit(Op::rounded, {unstored(base)});
  if (terms.empty()) return start;
  const std::pair key(base, false);
  auto elsewhere = values_.extract(key);
  if (!is_x) values_[key] = start;
  Register sum = emit(Op::begin_sum, {start});
  Roundings roundings;
  for (Product& one : terms) {
    one.is_negative = !one.is_negative;
    const Register taken = product(one);
    const bool is_decay = std::ranges::any_of(one.factors, [&](const Part& part) {
      return !part.is_inverse && (part.node == base || at(part.node).op == Operator::parameter);
    });
    sum = emit(is_decay ? Op::subtract_decay : Op::subtract, {sum, taken});
    roundings.plain += is_decay ? 2 : 1;
    if (!is_decay && !through_averages) program_.pushes.push_back(taken);
    program_.subtracts |= !is_decay;
  }
  values_.erase(key);
  values_.insert(std::move(elsewhere));
  if (roundings.plain <= 4) return emit(Op::end_sum, {sum});
  return emit({.op = Op::end_long_sum, .in = {{sum}}, .roundings = roundings});
}

// Rounding is monotone, so the store's may wait until after a clamp or a choice.
Register Lowering::unstored(Id id) {
  if (const auto found = unstored_.find(id); found != unstored_.end()) return found->second;
  const Node& node = at(id);
  const auto lowered = [&]() -> Register {
    if (node.op == Operator::parameter) return emit(Op::whole_parameter, {program_.parameter});
    if (node.is_uniform()) return value(id);
    if (node.op == Operator::clamp) {
      const Register clamped = clamp(node, unstored(node.in[0]));
      has_branches_ |= program_.box || program_.code[clamped].op != Op::clamp;
      program_.box = clamped;
      return clamped;
    }
    has_branches_ |=
        node.op == Operator::where || node.op == Operator::min || node.op == Operator::max;
    if (node.op == Operator::where)
      return emit(Op::select, {value(node.in[0]), unstored(node.in[1]), unstored(node.in[2])});
    if (node.op == Operator::min || node.op == Operator::max) {
      const Register first = unstored(node.in[0]);
      return maximum(first, unstored(node.in[1]), node.op == Operator::min);
    }
    // An average may be formed as one, or be multiplied out.
    bool met_an_average = false;
    const bool is_an_average = node.is_sum() && average_among(terms_of(id));
    const std::optional<Register> whole =
        is_an_average ? value(id) : parameter_sum(id, false, met_an_average);
    if (!whole) return value(id);
    const std::optional<Register> spread_out =
        is_an_average || met_an_average ? parameter_sum(id, true, met_an_average) : std::nullopt;
    is_an_average_of_x_ |= is_an_average;
    return spread_out ? emit(Op::either, {*whole, *spread_out}) : *whole;
  };
  const Register result = lowered();
  return unstored_[id] = result;
}

}  // namespace truestep::program
