// A setting's kind, from how the formula uses it.

#include <algorithm>

#include "truestep/rules/formula/formula.h"

namespace truestep::formula {
namespace {

class Uses {
 public:
  Uses(const Graph& graph, Setting setting) : graph_(graph), is_in_a_divisor_(graph.size()) {
    for (Id id = graph.size(); id-- > 0;) {
      const Node& node = graph[id];
      if (node.op == Operator::setting && node.index == static_cast<int>(setting)) own_ = id;
      if (node.op == Operator::divide) is_in_a_divisor_[node.in[1]] = true;
      for (const Id part : node.in) {
        if (part != kNone && is_in_a_divisor_[id] && node.op != Operator::kept)
          is_in_a_divisor_[part] = true;
      }
    }
  }

  /// The kinds that fit, the likeliest first.
  [[nodiscard]] std::vector<Kind> kinds(double value) const {
    std::vector<Kind> found;
    const auto offer = [&](Kind kind, bool fits) {
      if (fits) found.push_back(kind);
    };
    const auto is_own = [&](Id id) { return id == own_; };
    const auto is_rest = [&](Id id) {
      return id != kNone && graph_[id].op == Operator::subtract && graph_[graph_[id].in[0]].is(1) &&
             graph_[id].in[1] == own_;
    };
    const auto is_state = [&](Id id) { return is(id, Operator::state); };
    const auto is_size = [&](Id id) { return graph_[id].reads_the_shape(); };
    const auto has_step = [&](Id id) { return graph_.step_offset(id).has_value(); };
    const auto is_a_counter = [&](Id id) {
      return has_step(id) ||
             (graph_.reads(id, Operator::state) && !graph_.reads(id, Operator::gradient) &&
              !graph_.reads(id, Operator::parameter));
    };
    const auto is_a_gap = [&](Id id) {
      return is(id, Operator::subtract) && is_state(graph_[id].in[1]);
    };
    const auto is_data = [&](Id id) { return !graph_[id].is_uniform(); };
    const auto decays_state = [&](Id id) {
      return joins(graph_[id], Operator::multiply, is_own, is_state);
    };
    const bool has_a_rest = any([&](const Node& /*node*/, Id id) { return is_rest(id); });

    offer(Kind::iterations, any([&](const Node& node, Id) {
            return node.op == Operator::newton_schulz && is_own(node.in[1]);
          }));
    offer(Kind::coefficient, any([&](const Node& node, Id) {
            return node.op == Operator::list && std::ranges::any_of(node.in, is_own);
          }));
    offer(Kind::size, any([&](const Node& node, Id) {
            return node.is_comparison() && joins(node, node.op, is_own, is_size);
          }));
    offer(Kind::weight, any([&](const Node& node, Id id) {
            return (node.op == Operator::power && node.in[0] == own_ && has_step(node.in[1])) ||
                   (has_a_rest && decays_state(id)) || (is_rest(id) && is_in_a_divisor_[id]) ||
                   joins(node, Operator::multiply, is_rest, is_a_gap);
          }));
    offer(Kind::fraction, has_a_rest || any([&](const Node& node, Id) {
                            return joins(node, Operator::multiply, is_own, is_a_gap);
                          }));
    offer(Kind::momentum, value < 1 && any([&](const Node& node, Id) {
                            return node.is_sum() && joins(node, node.op, decays_state, is_data);
                          }));
    offer(Kind::exponent, any([&](const Node& node, Id) {
            return node.op == Operator::power &&
                   (node.in[1] == own_ ||
                    (is(node.in[1], Operator::negate) && graph_[node.in[1]].in[0] == own_));
          }));
    offer(Kind::count, value == std::floor(value) && any([&](const Node& node, Id) {
                         return (node.is_comparison() || node.op == Operator::divide ||
                                 node.op == Operator::min || node.op == Operator::mod) &&
                                joins(node, node.op, is_own, is_a_counter);
                       }));
    offer(Kind::guard, value <= 1e-3 && any([&](const Node& node, Id id) {
                         return is_in_a_divisor_[id] &&
                                (joins(node, Operator::add, is_own, is_data) ||
                                 joins(node, Operator::max, is_own, is_data));
                       }));
    return found;
  }

 private:
  [[nodiscard]] bool is(Id id, Operator op) const { return graph_[id].op == op; }

  template <class A, class B>
  static bool joins(const Node& node, Operator op, const A& one, const B& other) {
    return node.op == op &&
           ((one(node.in[0]) && other(node.in[1])) || (one(node.in[1]) && other(node.in[0])));
  }

  template <class Test>
  [[nodiscard]] bool any(const Test& test) const {
    for (Id id = 0; id < graph_.size(); ++id) {
      if (test(graph_[id], id)) return true;
    }
    return false;
  }

  const Graph& graph_;
  std::vector<bool> is_in_a_divisor_;
  Id own_ = kNone;
};

Kind inferred_kind(const Formula& formula, Setting setting) {
  const SettingUse& use = formula.settings[setting];
  if (setting == Setting::lr) return Kind::rate;
  const double value = use.default_value.value().value();
  std::vector<Kind> kinds = Uses(formula.graph, setting).kinds(value);
  // Where its uses say nothing, a well-known name does.
  if (kind_of(setting) != Kind::size) kinds.push_back(kind_of(setting));
  kinds.insert(kinds.end(), {Kind::rate, Kind::any});
  return *std::ranges::find_if(kinds, [&](Kind kind) { return is_in_range(kind, value); });
}

}  // namespace

void infer_kinds(Formula& formula) {
  for (const auto& declared : formula.syntax.settings) {
    const Setting setting = formula.setting_named(declared.name).value();
    Kind& kind = formula.settings[setting].kind = inferred_kind(formula, setting);
    for (const auto& stated : formula.syntax.kinds) {
      if (stated.name == declared.name) kind = stated.value;
    }
    if (setting == Setting::lr && is_signed(kind))
      throw error_at(declared.place, "lr cannot be negative; put the sign in a line");
    try {
      if (declared.value) validate(declared.name, kind, *declared.value);
    } catch (const InputError& error) {
      throw error_at(declared.place, error.what());
    }
  }
}

}  // namespace truestep::formula
