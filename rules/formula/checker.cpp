// From syntax to a graph: what each name stands for, and what is wrong with it.

#include <algorithm>

#include "truestep/rules/formula/claim_graph.h"
#include "truestep/rules/text.h"

namespace truestep::formula {
namespace {

/// One pass over the lines, with the kinds and the extents of state as they are known so far.
class Resolver {
 public:
  explicit Resolver(Formula& formula)
      : formula_(formula), syntax_(formula.syntax), graph_(formula.graph = {}) {
    current_["x"] = graph_.add({.op = Operator::parameter, .extent = kElement, .is_tame = true});
    add_settings();
    add_state();
    current_["g"] = graph_.add({.op = Operator::gradient, .extent = kElement, .is_tame = true});
    current_["t"] = step();
    old_ = current_;
    for (const Statement& line : syntax_.lines) assign(line);
    if (graph_.new_x == kNone) {
      throw error_at(syntax_.lines.empty() ? Place() : syntax_.lines.back().place,
                     "no line gives the new parameter; end with one like x = x - lr * g");
    }
    for (const Slot slot : kSlots) {
      const std::string& name = formula_.state[slot].name;
      if (!name.empty()) graph_.new_state[slot] = kept(slot, current_[name]);
    }
  }

  /// Claims are resolved on a copy, since a step does not compute them.
  ClaimGraph claims() {
    ClaimGraph result{graph_, graph_.size(), {}, current_, old_};
    for (const Expression& claim : syntax_.claims)
      result.claims.push_back(condition(claim, "a claim"));
    std::swap(graph_, result.graph);
    return result;
  }

  void finish() {
    claims();
    formula_.warnings = std::move(warnings_);
    for (const auto& [name, place] : unread_) formula_.warnings.push_back(never_read(name, place));
  }

 private:
  static std::string never_read(const std::string& name, Place place) {
    return "line " + std::to_string(place.line) + " gives " + name + " a value that nothing reads";
  }

  Id step() {
    return graph_.add(
        {.op = Operator::step, .limits = {1, HUGE_VAL}, .is_whole = true, .is_tame = true});
  }

  void add_settings() {
    for (const auto& declared : syntax_.settings) {
      const Setting setting = formula_.setting_named(declared.name).value();
      const auto [lo, hi] = range_of(formula_.settings[setting].kind);
      current_[declared.name] = graph_.add({.op = Operator::setting,
                                            .index = static_cast<int>(setting),
                                            .limits = {lo, hi},
                                            .is_whole = is_whole(formula_.settings[setting].kind),
                                            .is_tame = true});
      unread_[declared.name] = declared.place;
    }
    for (const auto& option : syntax_.options) {
      current_[option.name] =
          graph_.add({.op = Operator::option,
                      .index = static_cast<int>(&option - syntax_.options.data()),
                      .place = option.place,
                      .extent = kGlobal,
                      .limits = {0, 1},
                      .is_boolean = true,
                      .is_whole = true,
                      .is_tame = true});
      unread_[option.name] = option.place;
    }
  }

  void add_state() {
    std::map<std::string, Id> all;
    is_starting_ = true;
    for (const Statement& declared : syntax_.state) {
      const Slot slot = formula_.slot_named(declared.name).value();
      StateUse& use = formula_.state[slot];
      const Id start = value(declared.value);
      const Node first = graph_[start];
      const Node& size = first.op == Operator::negate ? graph_[first.in[0]] : first;
      use.start = kNone;
      use.is_never_negative &= first.limits.lo >= 0;
      use.is_whole &= first.is_whole;
      use.extent |= first.extent;
      if (first.op == Operator::setting) {
        use.starts_at_setting = static_cast<Setting>(first.index);
      } else if (size.op == Operator::number) {
        use.starts_at = &size == &first ? size.number : Number::decimal("-" + size.number.text());
      } else {
        use.start = start;
      }
      Id old = graph_.add({.op = Operator::state,
                           .index = static_cast<int>(slot),
                           .extent = use.extent,
                           .limits = {use.is_never_negative ? 0 : -HUGE_VAL, HUGE_VAL},
                           .is_whole = use.is_whole});
      if (use.start == kNone && !use.starts_at_setting &&
          std::ranges::count(syntax_.lines, declared.name, &Statement::name) == 0) {
        throw error_at(
            declared.place,
            "no line updates " + declared.name +
                ", so it would stay at its start; give its new value the same name, as in " +
                declared.name + " = 0.9 * " + declared.name + " + g");
      }
      if (use.start != kNone) {
        const Id one = graph_.number(1);
        old = graph_.add(Operator::where, declared.place,
                         graph_.add(Operator::equal, declared.place, step(), one),
                         kept(slot, start), old);
      }
      all[declared.name] = old;
    }
    is_starting_ = false;
    current_.merge(all);
  }

  Id kept(std::optional<Slot> slot, Id id) {
    const int index = slot ? static_cast<int>(*slot) : kNone;
    if (graph_[id].op == Operator::kept && graph_[id].index == index) return id;
    return graph_.add({.op = Operator::kept,
                       .in = {id, kNone, kNone},
                       .index = index,
                       .place = graph_[id].place,
                       .extent = slot ? formula_.state[*slot].extent : kElement});
  }

  void assign(const Statement& line) {
    const std::string& name = line.name;
    const std::optional<Slot> slot = formula_.slot_named(name);
    const bool lasts = slot || name == "x";
    if (!lasts && name != "g" && (old_.contains(name) || is_part_of_the_language(name)))
      throw error_at(line.place, name + " is given, and cannot be assigned; call the new value " +
                                     name + "_t or the like");
    Id id = value(line.value);
    if (const auto earlier = unread_.extract(name))
      warnings_.push_back(never_read(name, earlier.mapped()));
    const bool is_last = std::none_of(&line + 1, syntax_.lines.data() + syntax_.lines.size(),
                                      [&](const Statement& later) { return later.name == name; });
    if (is_last && name == "x") graph_.new_x = id;
    if (is_last && lasts) {
      id = kept(slot, id);
    } else {
      unread_[name] = line.place;
    }
    current_[name] = id;
  }

  Id named(const Expression& name) {
    if (const auto found = current_.find(name.name); found != current_.end()) {
      unread_.erase(name.name);
      return found->second;
    }
    if (is_starting_)
      throw error_at(name.place, "state starts at an expression of the settings and x, and " +
                                     quote(name.name) + " is neither");
    if (std::ranges::count(syntax_.lines, name.name, &Statement::name) > 0) {
      throw error_at(name.place,
                     name.name +
                         " has no value yet; if it lasts from step to step, declare `state " +
                         name.name + "=0`. The parameter is called x");
    }
    if (name.name == "e") throw error_at(name.place, "'e' is not known; write exp(a) for e^a");
    std::vector<std::string> names;
    for (const auto& entry : current_) names.push_back(entry.first);
    throw error_at(name.place, quote(name.name) + " is not known; did you mean " +
                                   nearest(name.name, names) +
                                   "? A setting is declared as `settings " + name.name + "=0.9`");
  }

  Id condition(const Expression& expression, const std::string& role) {
    const Id id = value(expression);
    if (graph_[id].is_boolean || graph_[id].is(0) || graph_[id].is(1)) return id;
    throw error_at(expression.place, role + " must be a comparison or an option, as in a > 0");
  }

  Id operand(const Expression& whole, std::size_t k) {
    const Expression& part = whole.operands[k];
    const bool is_logic =
        whole.op == Operator::both || whole.op == Operator::either || whole.op == Operator::invert;
    if (is_logic || (whole.op == Operator::where && k == 0)) return condition(part, "a condition");
    const Expression& size = part.op == Operator::negate ? part.operands[0] : part;
    if (whole.op != Operator::clamp || k == 0 || !std::isinf(size.number.value()))
      return value(part);
    if ((k == 1) != (part.op == Operator::negate))
      throw error_at(part.place, "a clamp runs from -inf at least to inf at most");
    const Id infinity = graph_.add({.number = size.number});
    return k == 1 ? graph_.add(Operator::negate, part.place, infinity) : infinity;
  }

  Id before_the_step(const Expression& name) {
    if (name.op == Operator::name && old_.contains(name.name)) return old_[name.name];
    throw error_at(name.place, "old takes x, g or the name of state");
  }

  [[nodiscard]] std::optional<double> literal(Id id) const {
    const bool is_negated = graph_[id].op == Operator::negate;
    const Node& size = graph_[is_negated ? graph_[id].in[0] : id];
    if (size.op != Operator::number) return std::nullopt;
    return is_negated ? -size.number.value() : size.number.value();
  }

  Id setting_or_number(const Expression& part) {
    const Id id = value(part);
    if (graph_[id].op == Operator::setting || literal(id)) return id;
    throw error_at(part.place,
                   "after its matrix, newton_schulz takes only settings and numbers as they are");
  }

  Id iteration(const Expression& call) {
    const std::vector<Expression>& parts = call.operands;
    const Id matrix = value(parts[0]), steps = setting_or_number(parts[1]);
    if (graph_[matrix].extent != kElement)
      throw error_at(parts[0].place, "newton_schulz needs a number for each element");
    if (!is_in_range(Kind::iterations, literal(steps).value_or(0)))
      throw error_at(parts[1].place, "the iterations must be a whole number from 0 to 100");
    Id triples = kNone;
    for (std::size_t k = parts.size(); k > 2; k -= 3) {
      const Id a = setting_or_number(parts[k - 3]), b = setting_or_number(parts[k - 2]);
      const Id triple =
          graph_.add(Operator::list, call.place, a, b, setting_or_number(parts[k - 1]));
      triples = graph_.add(Operator::list, call.place, triple, triples);
    }
    return graph_.add(call.op, call.place, matrix, steps, triples);
  }

  Id axis_size(const Expression& call) {
    const bool is_whole_tensor = graph_[value(call.operands[0])].extent == kElement;
    const double axis = literal(value(call.operands[1])).value_or(NAN);
    if (!is_whole_tensor || !(std::abs(axis) <= 64) || axis != std::floor(axis))
      throw error_at(call.place, "axis_size takes x and an axis, such as 0, or -1 for the last");
    return graph_.add({.op = call.op,
                       .index = static_cast<int>(axis),
                       .place = call.place,
                       .limits = {0, HUGE_VAL},
                       .is_tame = true});
  }

  Id value(const Expression& expression) {
    const Operator op = expression.op;
    if (op == Operator::name) return named(expression);
    if (op == Operator::old) return before_the_step(expression.operands[0]);
    if (op == Operator::newton_schulz && !is_starting_) return iteration(expression);
    if (op == Operator::axis_size && !is_starting_) return axis_size(expression);
    if (std::isinf(expression.number.value()))
      throw error_at(expression.place, "inf can only be an end of a clamp");
    Node node{
        .op = op, .span = expression.span, .number = expression.number, .place = expression.place};
    if (op >= Operator::sum && is_starting_)
      throw error_at(node.place,
                     "a start cannot look at the whole tensor; use where(t == 1, ...) in a line");
    for (std::size_t k = 0; k < expression.operands.size(); ++k)
      node.in.at(k) = operand(expression, k);
    if (op >= Operator::size) {
      node.index = graph_[std::exchange(node.in[0], kNone)].extent;
      node.limits = {0, op == Operator::epsilon ? 1 : HUGE_VAL};
      node.is_tame = true;
    } else if (op >= Operator::sum && graph_[node.in[0]].is_uniform()) {
      if (node.span == Span::global)
        throw error_at(node.place,
                       "a sum over all tensors needs a term that is computed from x, g or state; "
                       "global_sum(x == x) counts their elements");
      if (op == Operator::mean) return node.in[0];
      throw error_at(node.place, "there is nothing to reduce: this is one number for all elements");
    }
    const Id id = graph_.add(node);
    if (std::max(graph_[id].terms, graph_[id].factors) <= kMostOperands) return id;
    throw error_at(node.place, "a sum or a product may have " + std::to_string(kMostOperands) +
                                   " operands at most, with those of its named parts");
  }

  Formula& formula_;
  const Syntax& syntax_;
  Graph& graph_;
  std::map<std::string, Id> current_, old_;
  std::map<std::string, Place> unread_;
  std::vector<std::string> warnings_;
  bool is_starting_ = false;
};

/// Makes each state as wide, as signed and as fractional as what is assigned to it. False if all
/// were already.
bool widen_state(Formula& formula) {
  bool has_changed = false;
  for (const Slot slot : kSlots) {
    StateUse& use = formula.state[slot];
    if (use.name.empty()) continue;
    const Node& next = formula.graph[formula.graph.new_state[slot]];
    has_changed |= next.extent != use.extent || (use.is_never_negative && next.limits.lo < 0) ||
                   (use.is_whole && !next.is_whole);
    use.is_whole &= next.is_whole;
    use.extent = next.extent;
    use.is_never_negative &= next.limits.lo >= 0;
  }
  return has_changed;
}

void note_uses(Formula& formula) {
  const Graph& graph = formula.graph;
  std::vector<Id> roots(graph.new_state.values.begin(), graph.new_state.values.end());
  roots.push_back(graph.new_x);
  for (const StateUse& use : formula.state.values) {
    for (const Id id : graph.cone({&use.start, 1})) {
      if (graph[id].op == Operator::setting)
        formula.settings[static_cast<Setting>(graph[id].index)].starts_state = true;
    }
    if (!use.starts_at_setting) continue;
    SettingUse& setting = formula.settings[*use.starts_at_setting];
    setting.starts_state = setting.only_starts_state = true;
  }
  bool reads_the_gradient = false;
  for (const Id id : graph.cone(roots)) {
    reads_the_gradient |= graph[id].op == Operator::gradient;
    if (graph[id].op == Operator::setting)
      formula.settings[static_cast<Setting>(graph[id].index)].only_starts_state = false;
  }
  if (!reads_the_gradient)
    throw error_at(formula.syntax.lines.back().place, "the step does not depend on the gradient g");
}

}  // namespace

void check(Formula& formula) {
  check_declarations(formula);
  const PerSlot<StateUse> declared = formula.state;
  const Resolver taking_all_for_rates(formula);
  infer_kinds(formula);
  formula.state = declared;
  for (bool is_settled = false; !is_settled;) {
    Resolver resolver(formula);
    is_settled = !widen_state(formula);
    if (is_settled) resolver.finish();
  }
  note_uses(formula);
}

ClaimGraph claim_graph(const Formula& formula) {
  Formula copy(formula.name, formula.text, formula.origin);
  return Resolver(copy).claims();
}

}  // namespace truestep::formula
