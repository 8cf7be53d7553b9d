#include "truestep/oracle/variants/slips.h"

#include <fmt/format.h>

#include <algorithm>

namespace truestep::oracle {
namespace {

using formula::Expression;
using formula::Operator;
using formula::Statement;

Expression of(Operator op, std::initializer_list<Expression> operands, formula::Span span = {}) {
  return {.op = op, .operands = operands, .span = span};
}
Expression called(const std::string& name) { return {.op = Operator::name, .name = name}; }
Expression numeral(int value) { return {.number = Number::decimal(std::to_string(value))}; }
bool is_numeral(const Expression& e, double value) {
  return e.op == Operator::number && e.number.value() == value;
}
bool is_a_sum(const Expression& e) { return e.op == Operator::add || e.op == Operator::subtract; }
bool is_a_side(const Expression& e) {
  return e.op == Operator::size && e.span != formula::Span::tensor;
}

std::string quoted(const Expression& e) { return "`" + to_string(e) + "`"; }

template <class Tree>
void add_sites(Tree& e, std::vector<Tree*>& sites) {
  sites.push_back(&e);
  for (Tree& part : e.operands) add_sites(part, sites);
}

std::set<std::string> names_in(const Expression& whole) {
  std::set<std::string> names;
  for (const Expression* part : sites_of(whole)) {
    if (part->op == Operator::name) names.insert(part->name);
  }
  return names;
}

Expression with_each(Expression whole, const std::string& name, const Expression& other) {
  if (whole.op == Operator::name && whole.name == name) return other;
  if (whole.op == Operator::old && other.op != Operator::name) return whole;
  for (Expression& part : whole.operands) part = with_each(std::move(part), name, other);
  return whole;
}

/// Those of one statement.
class SlipFinder {
 public:
  SlipFinder(const formula::Formula& original, std::size_t index, std::vector<Slip>& found)
      : formula_(original),
        lines_(original.syntax.lines),
        index_(index),
        found_(found),
        sites_(sites_of(lines_[index].value)) {}

  void find() {
    for (site_ = 0; site_ < sites_.size(); ++site_) {
      const Expression& e = *sites_[site_];
      if (e.op == Operator::name) misread(e.name);
      if (e.operands.size() == 2) in_arithmetic(e, e.operands[0], e.operands[1]);
      if (!e.operands.empty()) in_a_function(e, e.operands[0]);
      if (e.operands.size() >= 2) in_a_branch(e);
      if (is_a_sum(e) || e.op == Operator::max) around_a_guard(e);
      if (is_a_sum(e)) around_decay(e);
      if (e.op == Operator::where) in_an_option(e);
      if (e.op == Operator::newton_schulz) around_an_iteration(e.operands[0]);
    }
    in_the_shape();
    if (index_ + 1 == lines_.size() || lines_[index_ + 1].name != lines_[index_].name) return;
    const int next = lines_[index_ + 1].place.line;
    Slip swapped{
        {"order", line(), fmt::format("lines {} and {} run in the other order", line(), next)},
        {{index_, to_string(lines_[index_ + 1])}, {index_ + 1, to_string(lines_[index_])}}};
    swapped.mutation.names = names_in(lines_[index_].value);
    found_.push_back(std::move(swapped));
  }

 private:
  [[nodiscard]] int line() const { return lines_[index_].place.line; }
  [[nodiscard]] bool is_assigned(const std::string& name, std::size_t from, std::size_t to) const {
    return std::ranges::count(std::span(lines_).subspan(from, to - from), name, &Statement::name) >
           0;
  }
  [[nodiscard]] std::optional<Kind> kind_of(const Expression& e) const {
    const auto setting = formula_.setting_named(e.name);
    return setting ? std::optional(formula_.settings[*setting].kind) : std::nullopt;
  }

  Slip& offer(const char* id, const std::string& how, const Expression& other,
              bool is_a_rival = true) {
    Slip& slip = found_.emplace_back(slip_at(formula_, index_, site_, other));
    slip.mutation.id = id;
    slip.mutation.text = fmt::format("line {} {}", line(), how);
    slip.mutation.is_a_rival = is_a_rival;
    return slip;
  }
  void offer_instead(const char* id, const Expression& other, bool is_a_rival = true) {
    offer(id, fmt::format("computes {} in place of {}", quoted(other), quoted(*sites_[site_])),
          other, is_a_rival);
  }

  /// At all of the name's sites in the line, and at each by itself.
  void offer_reading(const char* id, const std::string& how, const Expression& other,
                     bool is_a_rival) {
    const std::string& name = sites_[site_]->name;
    const auto is_it = [&](const Expression* e) {
      return e->op == Operator::name && e->name == name;
    };
    const bool is_repeated = std::ranges::count_if(sites_, is_it) > 1;
    if (is_repeated && *std::ranges::find_if(sites_, is_it) == sites_[site_]) {
      offer(id, how, other, is_a_rival).statements[index_] =
          to_string(Statement{lines_[index_].name, with_each(lines_[index_].value, name, other)});
    }
    offer(id, how + (is_repeated ? ", in one place" : ""), other, is_a_rival && !is_repeated);
  }

  void misread(const std::string& name) {
    if (name == "t") {
      offer_reading("step-count", "has t - 1 for t",
                    of(Operator::subtract, {called("t"), numeral(1)}), true);
      return offer_reading("step-count", "has t + 1 for t",
                           of(Operator::add, {called("t"), numeral(1)}), true);
    }
    if (const std::optional<Kind> kind = kind_of(called(name))) return misread_setting(name, *kind);
    const bool is_state = formula_.slot_named(name).has_value();
    if ((is_state || name == "x" || name == "g") && is_assigned(name, 0, index_)) {
      offer_reading("stale-value", "reads " + name + " from before its update",
                    of(Operator::old, {called(name)}), true);
      if (const std::optional<Expression> again = update_of(name); again && is_state)
        offer_reading("repeated-update", "reads " + name + " as if it were updated once more",
                      *again, false);
    } else if (is_state || name == "x") {
      misread_old_value(name, is_state);
    } else {
      misread_schedule(name);
    }
    std::set<std::string> others{"x", "g"};
    for (const Statement& state : formula_.syntax.state) others.insert(state.name);
    for (const Statement& earlier : std::span(lines_).first(index_)) others.insert(earlier.name);
    others.erase(name);
    for (const std::string& other : others)
      offer_reading("wrong-name", fmt::format("reads {} in place of {}", other, name),
                    called(other), false);
  }

  /// The latest line that gave the name a value, if nothing else in that line has changed since.
  [[nodiscard]] std::optional<Expression> update_of(const std::string& name) const {
    for (std::size_t k = index_; k-- > 0;) {
      if (lines_[k].name != name) continue;
      const auto changes = [&](const std::string& part) {
        return is_assigned(part, k + 1, index_);
      };
      if (std::ranges::any_of(names_in(lines_[k].value), changes)) break;
      return lines_[k].value;
    }
    return std::nullopt;
  }

  void misread_schedule(const std::string& name) {
    const std::optional<Expression> value = update_of(name);
    if (!value || !names_in(*value).contains("t") || names_in(*value).contains(name)) return;
    for (const auto& [op, which] : {std::pair{Operator::add, "next"}, {Operator::subtract, "last"}})
      offer_reading("step-count", fmt::format("reads the {} step's {}", which, name),
                    with_each(*value, "t", of(op, {called("t"), numeral(1)})), false);
  }

  void misread_old_value(const std::string& name, bool is_state) {
    for (std::size_t later = index_ + 1; later < lines_.size(); ++later) {
      if (lines_[later].name != name) continue;
      const auto changes = [&](const std::string& part) {
        return is_assigned(part, index_, later);
      };
      if (std::ranges::none_of(names_in(lines_[later].value), changes))
        offer_reading(
            "early-value",
            fmt::format("reads {} after its update in line {}", name, lines_[later].place.line),
            lines_[later].value, true);
      break;
    }
    if (!is_state) return;
    for (const Expression& start : {numeral(0), numeral(1), called("g"),
                                    of(Operator::power, {called("g"), numeral(2)}), called("x")}) {
      offer_reading("start", fmt::format("takes {} to start at {}", name, to_string(start)),
                    of(Operator::where,
                       {of(Operator::equal, {called("t"), numeral(1)}), start, called(name)}),
                    false);
    }
  }

  void misread_setting(const std::string& name, Kind kind) {
    for (const auto& other : formula_.syntax.settings) {
      if (other.name != name && kind != Kind::iterations)
        offer_reading("wrong-setting", fmt::format("has {} in place of {}", other.name, name),
                      called(other.name),
                      kind == Kind::weight && kind_of(called(other.name)) == kind);
    }
    if (kind == Kind::weight || kind == Kind::fraction || kind == Kind::momentum)
      offer_reading("weights", fmt::format("has 1 - {0} in place of {0}", name),
                    of(Operator::subtract, {numeral(1), called(name)}), false);
  }

  void in_arithmetic(const Expression& e, const Expression& a, const Expression& b) {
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
      offer("missing-factor", (divides ? "does not divide by " : "lacks the factor ") + quoted(b),
            a);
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

  void in_a_function(const Expression& e, const Expression& a) {
    using formula::Span;
    const Expression square = of(Operator::power, {a, numeral(2)});
    if (e.op == Operator::negate || e.op == Operator::invert) offer_instead("sign", a);
    if (e.op == Operator::sqrt || e.op == Operator::abs || e.op == Operator::sign ||
        e.op == Operator::exp || e.op == Operator::log || e.op == Operator::cos)
      offer_instead("missing-function", a);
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

  void in_a_branch(const Expression& e) {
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

  void in_an_option(const Expression& e) {
    const std::string& name = e.operands[0].name;
    if (std::ranges::count(formula_.syntax.options, name, &formula::Declared<bool>::name) == 0)
      return;
    offer("option", "ignores " + name + ", and takes it to be off", e.operands[2], false);
    offer("option", "ignores " + name + ", and takes it to be on", e.operands[1], false);
  }

  /// Without a copy, dividing the matrix by its norm divides the state that it is.
  void around_an_iteration(const Expression& matrix) {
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

  /// The line with each count of rows or columns, named or not, replaced by this one's.
  [[nodiscard]] Expression with_sides(Expression e, const Expression& rows,
                                      const Expression& cols) const {
    if (const Expression& side = written_out(e); is_a_side(side))
      return side.span == formula::Span::column ? rows : cols;
    for (Expression& part : e.operands) part = with_sides(std::move(part), rows, cols);
    return e;
  }

  void in_the_shape() {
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

  /// The expression, or what a name stands for if nothing in that has changed since.
  [[nodiscard]] const Expression& written_out(const Expression& e) const {
    for (std::size_t k = index_; e.op == Operator::name && k-- > 0;) {
      if (lines_[k].name != e.name) continue;
      const auto changes = [&](const std::string& part) { return is_assigned(part, k, index_); };
      return std::ranges::any_of(names_in(lines_[k].value), changes) ? e : lines_[k].value;
    }
    return e;
  }

  void around_a_guard(const Expression& e) {
    const auto is_a_guard = [&](const Expression& part) {
      return kind_of(part) == Kind::guard ||
             (part.op == Operator::number && part.number.value() > 0 &&
              part.number.value() <= 1e-3);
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

  /// A term with the factor x and a setting other than lr may stand in three places.
  void around_decay(const Expression& e) {
    std::set<std::string> names = names_in(e.operands[1]);
    const bool has_x = names.erase("x") > 0 || lines_[index_].name == "x";
    names.erase("lr");
    if (!has_x || names.size() != 1 || kind_of(called(*names.begin())) != Kind::rate) return;
    const std::string rate = *names.begin();
    const std::string shrink =
        fmt::format("x = x - {}{} * x", formula_.setting_named("lr") ? "lr * " : "", rate);
    const auto moved = [&](const char* where, std::size_t beside, const std::string& before,
                           const std::string& after) {
      Slip& slip =
          offer("decay", fmt::format("has its decay by {} {}", rate, where), e.operands[0]);
      std::string& statement =
          slip.statements.try_emplace(beside, to_string(lines_[beside])).first->second;
      statement = before + statement + after;
    };
    for (const Statement& earlier : std::span(lines_).first(index_)) {
      const std::vector<const Expression*> parts = sites_of(earlier.value);
      if (std::ranges::any_of(
              parts, [&](const Expression* part) { return is_a_side(written_out(*part)); }))
        offer("decay", fmt::format("multiplies its decay by {} too", earlier.name),
              of(e.op,
                 {e.operands[0], of(Operator::multiply, {e.operands[1], called(earlier.name)})}),
              false);
    }
    moved("added to the gradient", 0, "g = g + " + rate + " * x\n", "");
    moved("before the step", 0, shrink + "\n", "");
    moved("after the step", lines_.size() - 1, "", "\n" + shrink);
  }

  const formula::Formula& formula_;
  const std::vector<Statement>& lines_;
  std::size_t index_;
  std::vector<Slip>& found_;
  std::vector<const Expression*> sites_;
  std::size_t site_ = 0;
};

}  // namespace

std::vector<const Expression*> sites_of(const Expression& whole) {
  std::vector<const Expression*> sites;
  add_sites(whole, sites);
  return sites;
}

Slip slip_at(const formula::Formula& original, std::size_t statement, std::size_t site,
             const Expression& other) {
  Statement changed = original.syntax.lines[statement];
  std::vector<Expression*> sites;
  add_sites(changed.value, sites);
  Slip slip{{.line = changed.place.line, .names = names_in(*sites[site])}};
  slip.mutation.names.merge(names_in(other));
  *sites[site] = other;
  slip.statements[statement] = to_string(changed);
  return slip;
}

std::vector<Slip> slips_in(const formula::Formula& original) {
  std::vector<Slip> found;
  for (std::size_t index = 0; index < original.syntax.lines.size(); ++index)
    SlipFinder(original, index, found).find();
  return found;
}

}  // namespace truestep::oracle
