// Slips in one operation: its sign, an operand, a function or a comparison.

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/variants/slip_finder.h"

namespace truestep::oracle::slips {

void SlipFinder::in_arithmetic(const Expression& e, const Expression& a, const Expression& b) {
  if (is_a_sum(e)) {
    const bool adds = e.op == Operator::add;
    offer("missing-term", "lacks the term " + quoted(b), a);
    if (b.op == Operator::multiply)
      offer_instead("brackets", of(b.op, {of(e.op, {a, b.operands[0]}), b.operands[1]}), false);
    if (!adds && is_numeral(a, 1)) return offer_instead("weights", b);
    offer("missing-term", "lacks the term " + quoted(a), adds ? b : of(Operator::negate, {b}));
    offer("sign",
          fmt::format("{} {}, which it should {}", adds ? "subtracts" : "adds", quoted(b),
                      adds ? "add" : "subtract"),
          of(adds ? Operator::subtract : Operator::add, {a, b}));
  } else if (e.op == Operator::multiply || e.op == Operator::divide) {
    const bool divides = e.op == Operator::divide;
    offer("missing-factor", (divides ? "does not divide by " : "lacks the factor ") + quoted(b), a);
    if (!is_numeral(a, 1))
      offer("missing-factor", "lacks the factor " + quoted(a),
            divides ? of(e.op, {numeral(1), b}) : b);
    offer_instead("operator", of(divides ? Operator::multiply : Operator::divide, {a, b}), false);
    offer("repeated-factor", (divides ? "divides twice by " : "multiplies twice by ") + quoted(b),
          of(e.op, {e, b}), false);
    if (is_a_sum(a))
      offer_instead("brackets", of(a.op, {a.operands[0], of(e.op, {a.operands[1], b})}), false);
    if (!divides) return;
    offer_instead("operator", of(e.op, {b, a}), false);
    offer_instead("root", of(e.op, {a, of(Operator::sqrt, {b})}), false);
    offer_instead("root", of(e.op, {a, of(Operator::power, {b, numeral(2)})}), false);
  } else if (e.op == Operator::power) {
    offer_instead("power", a);
    if (is_numeral(b, 2)) offer_instead("power", of(Operator::abs, {a}));
  }
}

void SlipFinder::in_a_function(const Expression& e, const Expression& a) {
  using formula::Span;
  const Expression square = of(Operator::power, {a, numeral(2)});
  if (e.op == Operator::negate || e.op == Operator::invert) offer_instead("sign", a);
  if (e.op == Operator::sqrt || e.op == Operator::abs || e.op == Operator::sign ||
      e.op == Operator::exp || e.op == Operator::log || e.op == Operator::cos)
    offer_instead("missing-function", a);
  if (e.op == Operator::sqrt && a.op == Operator::divide)
    offer_instead("root", of(a.op, {of(e.op, {a.operands[0]}), a.operands[1]}), false);
  if (e.op == Operator::abs) offer_instead("power", square, false);
  if (e.op == Operator::old) offer("early-value", "reads " + a.name + " after its update", a);
  if (e.op != Operator::sum && e.op != Operator::mean && e.op != Operator::norm) return;
  if (e.op == Operator::norm) {
    offer_instead("reduction", of(Operator::sum, {square}, e.span));
    offer_instead("reduction", of(Operator::sum, {of(Operator::abs, {a})}, e.span));
    offer_instead("reduction", of(Operator::sqrt, {of(Operator::mean, {square}, e.span)}));
  } else {
    offer_instead("reduction",
                  of(e.op == Operator::sum ? Operator::mean : Operator::sum, {a}, e.span));
  }
  if (e.span != Span::tensor) offer_instead("reduction", of(e.op, {a}));
  if (e.span == Span::row || e.span == Span::column)
    offer_instead("reduction", of(e.op, {a}, e.span == Span::row ? Span::column : Span::row));
}

void SlipFinder::in_a_branch(const Expression& e) {
  const std::vector<Expression>& parts = e.operands;
  const auto always = [&](const Expression& side) {
    offer("branch", fmt::format("always takes {} in {}", quoted(side), quoted(e)), side);
  };
  const auto with = [&](const char* id, Operator op) {
    offer_instead(id, of(op, {parts[0], parts[1]}));
  };
  using enum Operator;
  for (const auto& [op, flipped, near] : {std::tuple{less, greater, at_most},
                                          {at_most, at_least, less},
                                          {greater, less, at_least},
                                          {at_least, at_most, greater},
                                          {equal, unequal, at_least},
                                          {unequal, equal, less}}) {
    if (e.op != op) continue;
    with("comparison", flipped);
    with("comparison", near);
    offer("branch", fmt::format("takes {} to hold always", quoted(e)), numeral(1));
    offer("branch", fmt::format("takes {} never to hold", quoted(e)), numeral(0));
  }
  if (e.op == both || e.op == either) with("comparison", e.op == both ? either : both);
  if (e.op == min || e.op == max) {
    with("comparison", e.op == min ? max : min);
    always(parts[0]);
    always(parts[1]);
  }
  if (e.op != clamp) return;
  offer("branch", "does not clamp " + quoted(parts[0]), parts[0]);
  offer("branch", "has no lower end in " + quoted(e), of(min, {parts[0], parts[2]}));
  offer("branch", "has no upper end in " + quoted(e), of(max, {parts[0], parts[1]}));
}

void SlipFinder::in_an_option(const Expression& e) {
  const std::string& name = e.operands[0].name;
  if (std::ranges::count(formula_.syntax.options, name, &formula::Declared<bool>::name) == 0)
    return;
  offer("option", "ignores " + name + ", and takes it to be off", e.operands[2], false);
  offer("option", "ignores " + name + ", and takes it to be on", e.operands[1], false);
}

}  // namespace truestep::oracle::slips
