// Sums, and the averages in them.

#include <algorithm>

#include "truestep/program/lowering.h"

namespace truestep::program {

/// Scalars that are bracketed or named together are one term beside elements.
std::vector<Part> Lowering::terms_of(Id id, bool is_inverse) const {
  const Node& node = at(id);
  if (node.op == Operator::negate) return terms_of(node.in[0], !is_inverse);
  if (!node.is_sum() || (node.is_uniform() && !is_uniform_)) return {{id, is_inverse}};
  std::vector<Part> terms = terms_of(node.in[0], is_inverse);
  std::ranges::copy(terms_of(node.in[1], is_inverse != (node.op == Operator::subtract)),
                    std::back_inserter(terms));
  require_few(terms.size(), id);
  return terms;
}

bool Lowering::is_old(const Product& product) const {
  if (product.factors.size() != 1 || product.factors[0].is_inverse) return false;
  const Operator op = at(product.factors[0].node).op;
  return op == Operator::state || op == Operator::parameter;
}

// b s + (1 - b) z
std::optional<Average> Lowering::weighted_pair(const Product& with_beta,
                                               const Product& with_rest) const {
  for (std::size_t k = 0; k < with_rest.factors.size(); ++k) {
    const Part& rest = with_rest.factors[k];
    if (rest.is_inverse || !is_complement(rest.node)) continue;
    Average average{
        .weight = product_of(at(rest.node).in[1]), .old = with_beta, .fresh = with_rest};
    average.fresh.factors.erase(average.fresh.factors.begin() + static_cast<std::ptrdiff_t>(k));
    const bool has_beta = std::ranges::all_of(average.weight.factors, [&](const Part& part) {
      const auto found = std::ranges::find(average.old.factors, part);
      if (found == average.old.factors.end() || !is_scalar(part.node)) return false;
      average.old.factors.erase(found);
      return true;
    });
    if (!has_beta || average.weight.is_negative) continue;
    average.weight_is_on_fresh = is_old(average.fresh) && !is_old(average.old);
    if (average.weight_is_on_fresh) std::swap(average.old, average.fresh);
    const std::vector<Part>& old = average.old.factors;
    if (old.size() == 1 && !old[0].is_inverse && !at(old[0].node).is_uniform()) return average;
  }
  return std::nullopt;
}

// s + w (z - s), or s - w (s - z)
std::optional<Average> Lowering::interpolation(const Product& start, const Product& move) const {
  if (start.is_negative || start.factors.size() != 1 || start.factors[0].is_inverse)
    return std::nullopt;
  Average average{.weight_is_on_fresh = true, .old = start};
  Id gap = kNone;
  for (const Part& part : move.factors) {
    const bool is_a_weight = part.is_inverse ? is_scalar(part.node) && at(part.node).limits.lo >= 1
                                             : is_fraction(part.node);
    if (is_a_weight) {
      average.weight.factors.push_back(part);
    } else if (part.is_inverse || std::exchange(gap, part.node) != kNone) {
      return std::nullopt;
    }
  }
  if (gap == kNone || average.weight.factors.empty() || at(gap).op != Operator::subtract ||
      at(gap).is_uniform() || at(gap).in[move.is_negative ? 0 : 1] != start.factors[0].node)
    return std::nullopt;
  average.fresh = product_of(at(gap).in[move.is_negative ? 1 : 0]);
  if (const Part& only = average.weight.factors[0];
      average.weight.factors.size() == 1 && !only.is_inverse && is_complement(only.node)) {
    average.weight = {false, {{at(only.node).in[1]}}};
    average.weight_is_on_fresh = false;
  }
  return average;
}

std::optional<Average> Lowering::average_among(const std::vector<Part>& terms) const {
  std::vector<Product> products;
  products.reserve(terms.size());
  for (const Part& part : terms) products.push_back(product_of(part.node, part.is_inverse));
  for (std::size_t i = 0; i < terms.size(); ++i) {
    for (std::size_t j = 0; j < terms.size(); ++j) {
      if (i == j) continue;
      std::optional<Average> average = weighted_pair(products[i], products[j]);
      if (!average) average = interpolation(products[i], products[j]);
      if (!average) continue;
      average->one_term = i;
      average->other_term = j;
      return average;
    }
  }
  return std::nullopt;
}

Register Lowering::term(const Part& part) {
  if (!at(part.node).is_uniform()) return product(product_of(part.node, part.is_inverse));
  return part.is_inverse ? emit(Op::negate, {value(part.node)}) : value(part.node);
}

Register Lowering::sum_with(const Average& average, std::vector<Part> terms) {
  const Register given = scalar_product(average.weight.factors);
  const Register beta = average.weight_is_on_fresh ? emit(Op::complement, {given}) : given;
  const Register old = product(average.old);
  // The weight may enter a product first, and a partial product that is flushed is then magnified.
  const std::vector<Part>& factors = average.fresh.factors;
  std::vector<Register> carried;
  if (factors.size() > 2 ||
      (factors.size() == 2 && (factors[0] != factors[1] || factors[0].is_inverse)))
    carried.push_back(
        emit(Op::cancelling, {average.weight_is_on_fresh ? given : emit(Op::complement, {given})}));
  const Register fresh = product(average.fresh, carried);
  const Register ema = emit(Op::ema, {emit(Op::weight, {beta}), old, fresh});
  if (terms.size() == 2) return ema;

  const bool may_cancel = std::ranges::any_of(
      terms, [&](const Part& part) { return part.is_inverse || at(part.node).limits.lo < 0; });
  Instruction whole{.op = Op::sum, .in = {{ema}}, .roundings = {static_cast<int>(terms.size())}};
  if (may_cancel)
    whole.in.insert(whole.in.end(),
                    {{old, false, Role::size_only}, {fresh, false, Role::size_only}});
  for (std::size_t k = 0; k < terms.size(); ++k) {
    if (k != average.one_term && k != average.other_term) whole.in.push_back({term(terms[k])});
  }
  return emit(std::move(whole));
}

Register Lowering::pair(const Part& a, const Part& b) {
  const auto is_positive = [&](const Part& part) {
    return !part.is_inverse && at(part.node).limits.lo >= 0;
  };
  if (!is_positive(a) || !is_positive(b)) return emit(Op::mix, {term(a), term(b)});
  const Node& second = at(b.node);
  if (second.op == Operator::sum && at(second.in[0]).op == Operator::square &&
      formula::is_scalar(second.extent))
    return emit(Op::add_norm, {term(a), emit(Op::total, {}, second.index)});
  return emit(Op::add, {term(a), term(b)});
}

Register Lowering::sum(Id id) {
  std::vector<Part> terms = terms_of(id);
  if (const std::optional<Average> average = average_among(terms)) return sum_with(*average, terms);

  const auto is_shared = [&](const Part& part) { return at(part.node).is_uniform(); };
  const auto shared = std::ranges::find_if(terms, is_shared);
  if (std::ranges::count_if(terms, is_shared) == 1 && terms.size() <= 3 && !shared->is_inverse &&
      is_scalar(shared->node)) {
    const Id addend = shared->node;
    terms.erase(shared);
    const Register rest = terms.size() == 1 ? term(terms[0]) : pair(terms[0], terms[1]);
    return emit(Op::add,
                {rest, emit(Op::spread, {emit(Op::addend, {scalar(addend), emit(Op::one)})})});
  }
  if (terms.size() == 2) return pair(terms[0], terms[1]);
  // The envelope of two mixes holds the other two bracketings too.
  if (terms.size() == 3 && terms_of(at(id).in[0]).size() == 1) {
    return emit(Op::mix, {term(terms[0]), emit(Op::mix, {term(terms[1]), term(terms[2])})});
  }
  if (terms.size() == 3)
    return emit(Op::mix, {emit(Op::mix, {term(terms[0]), term(terms[1])}), term(terms[2])});
  Instruction whole{.op = Op::sum, .roundings = {static_cast<int>(terms.size())}};
  for (const Part& part : terms) whole.in.push_back({term(part)});
  return emit(std::move(whole));
}

}  // namespace truestep::program
