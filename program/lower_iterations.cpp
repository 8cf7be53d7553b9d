// Newton-Schulz iterations, and the division by a norm that comes before one.

#include <algorithm>

#include "truestep/program/lowering.h"

namespace truestep::program {

std::optional<Given> Lowering::given(Id id) const {
  const Node& node = at(id);
  if (node.op == Operator::setting) return Given{static_cast<Setting>(node.index)};
  if (node.op == Operator::number) return Given{.number = node.number};
  if (node.op != Operator::negate || at(node.in[0]).op != Operator::number) return std::nullopt;
  const Number& size = at(node.in[0]).number;
  return Given{.number = size.is_decimal() ? Number::decimal("-" + size.text())
                                           : Number::binary(-size.value())};
}

std::optional<Iteration::Divisor> Lowering::divisor_of(Id quotient) const {
  if (at(quotient).op != Operator::divide) return std::nullopt;
  Id rest = at(quotient).in[1];
  const auto peel = [&](Operator op) -> std::optional<Given> {
    const Node& node = at(rest);
    for (const int k : {0, 1}) {
      if (node.op != op || !is_scalar(node.in[k]) || !given(node.in[k])) continue;
      rest = node.in[1 - k];
      return given(node.in[k]);
    }
    return std::nullopt;
  };
  Iteration::Divisor divisor;
  divisor.addend = peel(Operator::add);
  divisor.floor = peel(Operator::max);
  divisor.factor = peel(Operator::multiply);
  for (const Operator op : {Operator::sqrt, Operator::sum, Operator::square}) {
    if (at(rest).op != op || at(rest).span != formula::Span::tensor) return std::nullopt;
    rest = at(rest).in[0];
  }
  return rest == at(quotient).in[0] ? std::optional(divisor) : std::nullopt;
}

bool Lowering::is_one_term_of_x(Id id) const {
  for (const Id user : cone_) {
    const Node& node = at(user);
    if (id == graph_.new_x || std::ranges::count(node.in, id) == 0) continue;
    const bool is_linear = node.is_sum() || node.op == Operator::negate ||
                           node.op == Operator::multiply ||
                           (node.op == Operator::divide && node.in[0] == id);
    if (uses_[id] != 1 || !is_linear) return false;
    id = user;
  }
  return id == graph_.new_x;
}

void Lowering::add_iteration(Id id, Term& term) {
  const auto [matrix, count, triples] = at(id).in;
  Iteration iteration{.reduction = term.reduction,
                      .count = given(count).value(),
                      .divisor = divisor_of(matrix),
                      .is_one_term = is_one_term_of_x(id)};
  for (Id rest = triples; rest != kNone; rest = at(rest).in[1]) {
    const auto [a, b, c] = at(at(rest).in[0]).in;
    iteration.triples.push_back({given(a).value(), given(b).value(), given(c).value()});
  }
  if (iteration.divisor) term.undivided = value(at(matrix).in[0]);
  program_.iterations.push_back(std::move(iteration));
}

}  // namespace truestep::program
