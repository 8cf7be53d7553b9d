// Slips that put a term in the wrong place: eps, the decay, and Muon's norm and shape.

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/variants/slip_finder.h"

namespace truestep::oracle::slips {

void SlipFinder::around_a_guard(const Expression& e) {
  const auto is_a_guard = [&](const Expression& part) {
    return kind_of(part) == Kind::guard ||
           (part.op == Operator::number && part.number.value() > 0 && part.number.value() <= 1e-3);
  };
  const bool is_first = is_a_guard(e.operands[0]);
  const Expression &guard = e.operands[is_first ? 0 : 1], &rest = e.operands[is_first ? 1 : 0];
  if (e.op == Operator::subtract || !is_a_guard(guard)) return;
  const std::string name = to_string(guard);
  offer_instead("eps", of(e.op == Operator::add ? Operator::max : Operator::add, {rest, guard}));
  if (site_ > 0 && sites_[site_ - 1]->op == Operator::sqrt) {
    --site_;
    offer("eps", "has " + name + " outside the square root",
          of(e.op, {of(Operator::sqrt, {rest}), guard}));
    ++site_;
  }
  const Expression& outer = written_out(rest);
  if (outer.op == Operator::divide && outer.operands[0].op == Operator::sqrt) {
    offer("eps-scale",
          fmt::format("has {} before the division by {}", name, quoted(outer.operands[1])),
          of(Operator::divide, {of(e.op, {outer.operands[0], guard}), outer.operands[1]}));
  }
  if (outer.op != Operator::sqrt) return;
  offer("eps", "has " + name + " under the square root",
        of(Operator::sqrt, {of(e.op, {outer.operands[0], guard})}));
  if (const Expression& inner = written_out(outer.operands[0]); inner.op == Operator::divide) {
    offer("eps-scale",
          fmt::format("has {} before the division by {}", name, quoted(inner.operands[1])),
          of(Operator::divide, {of(e.op, {of(Operator::sqrt, {inner.operands[0]}), guard}),
                                of(Operator::sqrt, {inner.operands[1]})}));
  }
}

void SlipFinder::around_decay(const Expression& e) {
  std::set<std::string> names = names_in(e.operands[1]);
  const bool has_x = names.erase("x") > 0 || lines_[index_].name == "x";
  names.erase("lr");
  if (!has_x || names.size() != 1 || kind_of(called(*names.begin())) != Kind::rate) return;
  const std::string rate = *names.begin();
  const std::string shrink =
      fmt::format("x = x - {}{} * x", formula_.setting_named("lr") ? "lr * " : "", rate);
  const auto moved = [&](const char* where, std::size_t beside, const std::string& before,
                         const std::string& after) {
    Slip& slip = offer("decay", fmt::format("has its decay by {} {}", rate, where), e.operands[0]);
    std::string& statement =
        slip.statements.try_emplace(beside, to_string(lines_[beside])).first->second;
    statement = before + statement + after;
  };
  for (const Statement& earlier : std::span(lines_).first(index_)) {
    const std::vector<const Expression*> parts = sites_of(earlier.value);
    if (std::ranges::any_of(parts,
                            [&](const Expression* part) { return is_a_side(written_out(*part)); }))
      offer(
          "decay", fmt::format("multiplies its decay by {} too", earlier.name),
          of(e.op, {e.operands[0], of(Operator::multiply, {e.operands[1], called(earlier.name)})}),
          false);
  }
  moved(lines_[index_].name == "g" ? "added to the gradient before anything else is done to it"
                                   : "added to the gradient",
        0, "g = g + " + rate + " * x\n", "");
  moved("before the step", 0, shrink + "\n", "");
  moved("after the step", lines_.size() - 1, "", "\n" + shrink);
}

void SlipFinder::around_an_iteration(const Expression& matrix) {
  offer("missing-function", "lacks the iteration", matrix);
  if (matrix.op != Operator::divide || matrix.operands[0].op != Operator::name) return;
  const Expression& source = written_out(matrix.operands[0]);
  const bool is_a_choice = source.op == Operator::where;
  for (const Statement& state : formula_.syntax.state) {
    const Expression own = called(state.name);
    const Expression divided = with_each(matrix, matrix.operands[0].name, own);
    const auto also = [&](const std::string& when, const Expression& value) {
      offer("in-place", "also divides the state " + state.name + " by its norm" + when,
            *sites_[site_], false)
          .statements[index_] += "\n" + to_string(Statement{state.name, value});
    };
    if (matrix.operands[0].name != state.name && !names_in(source).contains(state.name)) continue;
    also("", divided);
    if (is_a_choice && source.operands[2].name == state.name)
      also(", unless " + to_string(source.operands[0]),
           of(Operator::where, {source.operands[0], own, divided}));
  }
}

Expression SlipFinder::with_sides(Expression e, const Expression& rows,
                                  const Expression& cols) const {
  if (const Expression& side = written_out(e); is_a_side(side))
    return side.span == formula::Span::column ? rows : cols;
  for (Expression& part : e.operands) part = with_sides(std::move(part), rows, cols);
  return e;
}

void SlipFinder::in_the_shape() {
  const auto has_a_side = [&](const Expression* e) { return is_a_side(written_out(*e)); };
  if (std::ranges::none_of(formula_.reductions, &formula::Reduction::is_an_iteration) ||
      std::ranges::none_of(sites_, has_a_side))
    return;
  site_ = 0;
  const auto side = [](formula::Span span) { return of(Operator::size, {called("x")}, span); };
  const auto axis = [](int from_the_end) {
    return of(Operator::axis_size, {called("x"), of(Operator::negate, {numeral(from_the_end)})});
  };
  const Expression& whole = lines_[index_].value;
  offer("shape", "has the rows and the columns exchanged",
        with_sides(whole, side(formula::Span::row), side(formula::Span::column)));
  offer("shape", "takes the rows and the columns from the last two axes",
        with_sides(whole, axis(2), axis(1)), false);
  offer("shape", "takes the rows and the columns from the first two axes",
        with_sides(whole, of(Operator::axis_size, {called("x"), numeral(0)}),
                   of(Operator::axis_size, {called("x"), numeral(1)})),
        false);
}

}  // namespace truestep::oracle::slips
