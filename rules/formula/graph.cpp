#include "truestep/rules/formula/graph.h"

#include <algorithm>

namespace truestep::formula {

Extent reduced(Extent extent, Span span) {
  if (span == Span::row) return extent & ~kAlongARow;
  if (span == Span::column) return extent & ~kAlongAColumn;
  return extent & (span == Span::tensor ? kTensor : kGlobal);
}

bool Graph::vanishes_beside(Id term, Id other) const {
  const Node& node = (*this)[term];
  return node.is(0) || node.is_absent ||
         (node.is_zero && (node.wild == kNone || node.wild == other));
}

Id Graph::simpler_arithmetic(const Node& node) {
  const auto [a, b, c] = node.in;
  const auto at = [&](Id id) -> const Node& { return (*this)[id]; };
  switch (node.op) {
    case Operator::negate:
      return at(a).op == Operator::negate ? at(a).in[0] : kNone;
    case Operator::add:
      return vanishes_beside(b, a) ? a : vanishes_beside(a, b) ? b : kNone;
    case Operator::subtract:
      if (vanishes_beside(b, a)) return a;
      return at(a).is(1) && at(b).is_boolean ? add(Operator::invert, node.place, b) : kNone;
    case Operator::multiply:
      return at(a).is(1) ? b : at(b).is(1) ? a : kNone;
    case Operator::divide:
      // The envelope of sqrt(v / c) covers both spellings.
      if (at(a).op == Operator::sqrt && !at(a).is_uniform() && at(b).op == Operator::sqrt &&
          is_correction(at(b).in[0]))
        return add(Operator::sqrt, node.place, add(node.op, node.place, at(a).in[0], at(b).in[0]));
      return at(b).is(1) ? a : kNone;
    case Operator::sqrt:
    case Operator::square:
      return at(a).is(1) ? a : kNone;
    case Operator::power:
      return simpler_power(node);
    default:
      return simpler_logic(node);
  }
}

Id Graph::simpler_power(const Node& node) {
  const Id base = node.in[0];
  const Node exponent = (*this)[node.in[1]];
  if (exponent.is(1) || (*this)[base].is(1)) return base;
  if (exponent.is(2)) return add(Operator::square, node.place, base);
  if (exponent.is(0.5)) return add(Operator::sqrt, node.place, base);
  if (exponent.op != Operator::negate || (*this)[exponent.in[0]].op != Operator::number)
    return kNone;
  const Id divisor = add(Operator::power, node.place, base, exponent.in[0]);
  return add(Operator::divide, node.place, number(1), divisor);
}

Id Graph::simpler_logic(const Node& node) {
  const auto [a, b, c] = node.in;
  const auto is = [&](Id id, double value) { return (*this)[id].is(value); };
  switch (node.op) {
    case Operator::greater:
      return add(Operator::less, node.place, b, a);
    case Operator::at_least:
      return add(Operator::at_most, node.place, b, a);
    case Operator::unequal:
      return add(Operator::invert, node.place, add(Operator::equal, node.place, a, b));
    case Operator::invert:
      return is(a, 0) ? number(1) : is(a, 1) ? number(0) : kNone;
    case Operator::both:
      return is(a, 0) || is(b, 1) ? a : is(b, 0) || is(a, 1) ? b : kNone;
    case Operator::either:
      return is(a, 1) || is(b, 0) ? a : is(b, 1) || is(a, 0) ? b : kNone;
    case Operator::where:
      return is(a, 1) || b == c ? b : is(a, 0) ? c : kNone;
    case Operator::norm: {
      const Id squares = add(Operator::square, node.place, a);
      const Id sum = add({.op = Operator::sum,
                          .in = {squares, kNone, kNone},
                          .span = node.span,
                          .place = node.place});
      return add(Operator::sqrt, node.place, sum);
    }
    default:
      return kNone;
  }
}

Id Graph::add(const Node& node) {
  if (const Id simpler = simpler_arithmetic(node); simpler != kNone) return simpler;
  // Two decimals that are not whole may differ beyond a double's digits.
  const double value = node.number.value();
  const bool is_small_and_whole = value == std::floor(value) && value < 0x1p24;
  const auto [found, is_new] = known_.try_emplace({node.op, node.in, node.index, node.span, value,
                                                   is_small_and_whole ? "" : node.number.text()},
                                                  size());
  if (is_new) {
    Node own = node;
    analyse(*this, own);
    nodes_.push_back(std::move(own));
  }
  return found->second;
}

std::vector<Id> Graph::cone(std::span<const Id> roots) const {
  std::vector<bool> is_inside(nodes_.size());
  const auto mark = [&](std::span<const Id> ids) {
    for (const Id id : ids) {
      if (id != kNone) is_inside[id] = true;
    }
  };
  mark(roots);
  std::vector<Id> ids;
  for (Id id = size(); id-- > 0;) {
    if (!is_inside[id]) continue;
    mark((*this)[id].in);
    ids.push_back(id);
  }
  std::ranges::reverse(ids);
  return ids;
}

bool Graph::reads(Id id, Operator op) const {
  std::vector<Id> roots{id};
  for (std::size_t k = 0; k < roots.size(); ++k) {
    for (const Id part : cone(std::array{roots[k]})) {
      const Node& node = (*this)[part];
      if (node.op == op) return true;
      if (node.op != Operator::state) continue;
      const Id update = new_state[static_cast<Slot>(node.index)];
      if (std::ranges::count(roots, update) == 0) roots.push_back(update);
    }
  }
  return false;
}

std::optional<int> Graph::step_offset(Id id) const {
  const Node& node = (*this)[id];
  if (node.op == Operator::step) return 0;
  if (!node.is_sum() || (*this)[node.in[0]].op != Operator::step) return std::nullopt;
  const Node& by = (*this)[node.in[1]];
  const double size = by.number.value();
  if (by.op != Operator::number || size != std::floor(size) || size > 0x1p20 || node.limits.lo < 0)
    return std::nullopt;
  return static_cast<int>(node.op == Operator::add ? size : -size);
}

bool Graph::is_correction(Id id) const {
  const Node& node = (*this)[id];
  if (node.op != Operator::subtract || !(*this)[node.in[0]].is(1)) return false;
  const Node& power = (*this)[node.in[1]];
  if (power.op != Operator::power || !step_offset(power.in[1])) return false;
  const Node& beta = (*this)[power.in[0]];
  return (beta.op == Operator::setting || beta.op == Operator::number) && beta.limits.lo >= 0 &&
         beta.limits.hi <= 1;
}

double computed(Operator op, double a, double b, double c) {
  // clang-format off
  switch (op) {
    case Operator::negate: return -a;
    case Operator::add: return a + b;
    case Operator::subtract: return a - b;
    case Operator::multiply: case Operator::both: return a * b;
    case Operator::divide: return a / b;
    case Operator::power: return std::pow(a, b);
    case Operator::square: return a * a;
    case Operator::less: return a < b ? 1 : 0;
    case Operator::at_most: return a <= b ? 1 : 0;
    case Operator::greater: return a > b ? 1 : 0;
    case Operator::at_least: return a >= b ? 1 : 0;
    case Operator::unequal: return a != b ? 1 : 0;
    case Operator::equal: return a == b ? 1 : 0;
    case Operator::invert: return 1 - a;
    case Operator::sqrt: return std::sqrt(a);
    case Operator::abs: return std::abs(a);
    case Operator::sign: return a == 0 ? 0 : std::copysign(1.0, a);
    case Operator::exp: return std::exp(a);
    case Operator::cos: return std::cos(a);
    case Operator::log: return std::log(a);
    case Operator::mod: return b == 0 ? a : a - b * std::floor(a / b);
    case Operator::min: return std::min(a, b);
    case Operator::max: case Operator::either: return std::max(a, b);
    case Operator::clamp: return std::min(std::max(a, b), c);
    case Operator::where: return a != 0 ? b : c;
    default: return std::nan("");
  }
  // clang-format on
}

void Graph::evaluate(std::span<const Id> cone, const std::function<double(const Node&)>& leaf,
                     std::vector<double>& values) const {
  values.resize(nodes_.size());
  const auto value_of = [&](const Node& node) -> double {
    if (node.in[0] == kNone) return node.op == Operator::number ? node.number.value() : leaf(node);
    const auto operand = [&](int k) { return node.in[k] == kNone ? 0 : values[node.in[k]]; };
    return computed(node.op, operand(0), operand(1), operand(2));
  };
  for (const Id id : cone) values[id] = value_of((*this)[id]);
}

}  // namespace truestep::formula
