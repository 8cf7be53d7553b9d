// What is known of a value before any data are seen. Lowering takes a primitive with a
// precondition only where these facts establish it.

#include <algorithm>

#include "truestep/rules/formula/graph.h"

namespace truestep::formula {
namespace {

Limits product_of(Limits a, Limits b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [lo, hi] =
      std::minmax({times(a.lo, b.lo), times(a.lo, b.hi), times(a.hi, b.lo), times(a.hi, b.hi)});
  return {lo, hi};
}

Limits size_of(Limits a) { return {std::max({0.0, a.lo, -a.hi}), std::max(-a.lo, a.hi)}; }

/// Where it is defined.
Limits inverse_of(Limits a) {
  if (a.lo < 0) return {};
  return {a.hi == 0 ? 0 : 1 / a.hi, a.lo == 0 ? HUGE_VAL : 1 / a.lo};
}

Limits power_of(Limits base, Limits exponent) {
  if (base.lo < 0) return {};
  if (base.hi <= 1 && exponent.lo >= 0) return {0, exponent.lo >= 1 ? base.hi : 1};
  if (base.lo >= 1 && exponent.hi <= 0) return {0, 1};
  return {base.lo >= 1 && exponent.lo >= 0 ? 1.0 : 0.0, HUGE_VAL};
}

Limits limits_of(const Node& node, Limits a, Limits b, Limits c) {
  // clang-format off
  switch (node.op) {
    case Operator::negate: return {-a.hi, -a.lo};
    case Operator::add: return {a.lo + b.lo, a.hi + b.hi};
    case Operator::subtract: return {a.lo - b.hi, a.hi - b.lo};
    case Operator::multiply: return product_of(a, b);
    case Operator::divide: return product_of(a, inverse_of(b));
    case Operator::power: return power_of(a, b);
    case Operator::square: return product_of(size_of(a), size_of(a));
    case Operator::sqrt: return {std::sqrt(std::max(a.lo, 0.0)), std::sqrt(std::max(a.hi, 0.0))};
    case Operator::abs: return size_of(a);
    case Operator::sign: return {a.lo < 0 ? -1.0 : 0.0, 1};
    case Operator::exp: return {0, a.hi <= 0 ? 1 : HUGE_VAL};
    case Operator::log: case Operator::mod: case Operator::newton_schulz: return {};
    case Operator::cos: return {-1, 1};
    case Operator::min: return {std::min(a.lo, b.lo), std::min(a.hi, b.hi)};
    case Operator::max: return {std::max(a.lo, b.lo), std::max(a.hi, b.hi)};
    case Operator::clamp: return {std::min(std::max(a.lo, b.lo), c.lo), std::min(std::max(a.hi, b.hi), c.hi)};
    case Operator::where: return {std::min(b.lo, c.lo), std::max(b.hi, c.hi)};
    case Operator::sum: case Operator::mean: return {a.lo < 0 ? -HUGE_VAL : 0, HUGE_VAL};
    case Operator::kept: return a;
    default: return {0, 1};
  }
  // clang-format on
}

bool stays_tame(const Node& node, const Node& a, const Node& b) {
  // clang-format off
  switch (node.op) {
    case Operator::negate: case Operator::abs: case Operator::min: case Operator::max: return true;
    case Operator::add: case Operator::subtract: case Operator::multiply: case Operator::square:
      return node.is_uniform();
    case Operator::divide: return node.is_uniform() && b.limits.lo > 0;
    case Operator::sqrt: return a.limits.lo >= 0;
    case Operator::power: return a.limits.lo > 0 && node.limits.hi <= 1;
    default: return false;
  }
  // clang-format on
}

bool stays_whole(const Node& node, const Node& a, const Node& b, const Node& c) {
  // clang-format off
  switch (node.op) {
    case Operator::negate: case Operator::add: case Operator::subtract: case Operator::multiply:
    case Operator::square: case Operator::abs: case Operator::min: case Operator::max:
    case Operator::clamp: case Operator::where: case Operator::kept: case Operator::mod:
      return a.is_whole && b.is_whole && c.is_whole;
    default: return node.is_boolean || node.op == Operator::sign;
  }
  // clang-format on
}

/// `zero` times or over `other`.
void inherit_zero(Node& node, const Node& zero, Id other_id, const Node& other) {
  node.is_absent |= zero.is_absent;
  const bool is_harmless = other.is_tame && (node.op != Operator::divide || other.limits.lo > 0);
  if (!zero.is_zero || (!is_harmless && (zero.wild != kNone || node.op == Operator::divide)))
    return;
  node.is_zero = true;
  node.wild = is_harmless ? zero.wild : other_id;
}

void count_operands(Node& node, const Node& a, const Node& b, const Node& c) {
  const auto capped = [](std::size_t count) { return std::min(count, kMostOperands + 1); };
  if (node.is_sum()) node.terms = capped(a.terms + b.terms);
  if (node.op == Operator::multiply || node.op == Operator::divide)
    node.factors = capped(a.factors + b.factors);
  if (node.op == Operator::square && node.is_uniform()) node.factors = capped(2 * a.factors);
  // Each of these is just an operand, once a setting is 0 or a condition is decided.
  const bool may_fold =
      node.op == Operator::negate || node.op == Operator::where || node.op == Operator::kept;
  if (may_fold) node.terms = std::max({a.terms, b.terms, c.terms});
  if (may_fold || node.is_sum()) node.factors = std::max({a.factors, b.factors, c.factors});
}

}  // namespace

void analyse(const Graph& graph, Node& node) {
  if (node.op == Operator::number) {
    node.limits = {node.number.value(), node.number.value()};
    node.is_tame = std::isfinite(node.number.value());
    node.is_whole = node.is_tame && node.number.value() == std::floor(node.number.value()) &&
                    node.number.text().size() < 16;
  }
  if (node.in[0] == kNone) return;
  static const Node absent{.is_whole = true, .is_tame = true};
  const auto operand = [&](int k) -> const Node& {
    return node.in[k] == kNone ? absent : graph[node.in[k]];
  };
  const Node &a = operand(0), &b = operand(1), &c = operand(2);

  node.extent |= a.extent | b.extent | c.extent;
  if (node.is_reduction()) node.extent = reduced(a.extent, node.span) | kGlobal;
  if (node.op == Operator::newton_schulz) node.extent = kElement;
  // Rounding may decide these either way, which is followed element by element.
  if (node.is_comparison() || node.op == Operator::sign) node.extent |= kGlobal;
  node.limits = limits_of(node, a.limits, b.limits, c.limits);
  if (node.op == Operator::multiply && node.in[0] == node.in[1]) node.limits.lo = 0;
  if (!(node.limits.lo <= node.limits.hi)) node.limits = {};
  node.is_boolean = node.is_comparison() || node.op == Operator::both ||
                    node.op == Operator::either || node.op == Operator::invert;
  node.is_tame = node.is_boolean || (a.is_tame && b.is_tame && stays_tame(node, a, b));
  node.is_whole = stays_whole(node, a, b, c);
  count_operands(node, a, b, c);

  if (node.op == Operator::multiply) inherit_zero(node, b, node.in[0], a);
  if (node.op == Operator::multiply || node.op == Operator::divide)
    inherit_zero(node, a, node.in[1], b);
  if (node.op == Operator::negate) inherit_zero(node, a, kNone, absent);
}

}  // namespace truestep::formula
