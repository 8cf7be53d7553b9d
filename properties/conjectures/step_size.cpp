#include "truestep/properties/conjectures/step_size.h"

#include <algorithm>
#include <set>

namespace truestep::properties::conjectures {
namespace {

class Factoring {
 public:
  explicit Factoring(Question& question) : question_(question), graph_(question.graph) {}

  StepSize run() {
    const std::optional<StepSize> found = split(graph_.new_x);
    if (!found) throw Unsupported(obstacle());
    for (const Id id : graph_.cone({&found->direction, 1})) {
      if (graph_[id].op == Operator::setting && graph_[id].index == static_cast<int>(Setting::lr))
        throw Unsupported("lr acts before the gradients are summed, so a step has no one size");
    }
    return {uncorrected(found->factor, graph_.cone({&found->direction, 1})), found->direction};
  }

 private:
  [[nodiscard]] std::string obstacle() const {
    const std::string ending = ", so no step size multiplies the gradient or its average";
    if (graph_.reads(graph_.new_x, Operator::newton_schulz))
      return "the direction is orthogonalised" + ending;
    if (graph_.reads(graph_.new_x, Operator::sign)) return "the move takes a sign" + ending;
    return "the move is not one factor times the gradient, or times a sum of gradients with fixed "
           "weights, so it has no one step size";
  }

  [[nodiscard]] bool reads_g(Id id) const { return graph_.reads(id, Operator::gradient); }
  [[nodiscard]] bool is_fixed(Id id) const {
    return !reads_g(id) && !graph_.reads(id, Operator::parameter);
  }
  /// A gradient that is clipped or decayed is still the gradient; one that state has shaped is not.
  [[nodiscard]] bool is_g(Id id) const {
    return graph_[id].op == Operator::gradient ||
           (id == question_.names.at("g") && !graph_.reads(id, Operator::state));
  }

  /// Its value, if numbers, settings and options alone decide it.
  [[nodiscard]] std::optional<double> constant(Id id) const {
    const Rule& rule = question_.rule;
    bool is_known = true;
    const auto leaf = [&](const formula::Node& node) -> double {
      if (node.op == Operator::option)
        return rule.options.at(question_.formula->syntax.options[node.index].name) ? 1 : 0;
      const double value =
          node.op == Operator::setting ? rule[static_cast<Setting>(node.index)] : NAN;
      is_known &= !std::isnan(value);
      return value;
    };
    std::vector<double> values;
    graph_.evaluate(graph_.cone({&id, 1}), leaf, values);
    return is_known ? std::optional(values[id]) : std::nullopt;
  }

  bool is_zero(Id id) {
    const formula::Node node = graph_[id = settled(id)];
    if (node.op == Operator::multiply) return is_zero(node.in[0]) || is_zero(node.in[1]);
    if (node.op == Operator::divide || node.op == Operator::negate) return is_zero(node.in[0]);
    return constant(id) == 0.0;
  }

  /// Without the branches and the terms that the settings switch off.
  Id settled(Id id) {
    if (const auto known = settled_.find(id); known != settled_.end()) return known->second;
    const formula::Node node = graph_[id];
    Id result = id;
    // State is as a local name if its memory, the first term of its update, is switched off.
    if (node.op == Operator::kept &&
        (node.index == kNone || (graph_[node.in[0]].is_sum() && is_zero(graph_[node.in[0]].in[0]))))
      result = settled(node.in[0]);
    if (node.op == Operator::where) {
      if (const auto holds = constant(node.in[0])) result = settled(node.in[*holds != 0 ? 1 : 2]);
    }
    if (node.is_sum() && !is_g(id) && is_zero(node.in[1])) result = settled(node.in[0]);
    if (node.op == Operator::add && !is_g(id) && is_zero(node.in[0])) result = settled(node.in[1]);
    return settled_[id] = result;
  }

  /// Whether the gradients enter it only through sums with fixed weights.
  bool is_linear(Id id, std::set<Id>& seen) {
    if (is_g(id) || is_g(id = settled(id)) || !reads_g(id) || !seen.insert(id).second) return true;
    const formula::Node node = graph_[id];
    const auto [a, b, c] = node.in;
    // clang-format off
    switch (node.op) {
      case Operator::state: return is_linear(graph_.new_state[static_cast<Slot>(node.index)], seen);
      case Operator::kept: case Operator::negate: return is_linear(a, seen);
      case Operator::add: case Operator::subtract: return is_linear(a, seen) && is_linear(b, seen);
      case Operator::multiply: return is_fixed(a) ? is_linear(b, seen) : is_fixed(b) && is_linear(a, seen);
      case Operator::divide: return is_fixed(b) && is_linear(a, seen);
      case Operator::where: return is_fixed(a) && is_linear(b, seen) && is_linear(c, seen);
      default: return false;
    }
    // clang-format on
  }

  std::optional<StepSize> split(Id id) {
    if (!split_.contains(id)) split_[id] = is_g(id) ? whole(id) : split_anew(settled(id));
    return split_[id];
  }

  std::optional<StepSize> whole(Id id) {
    std::set<Id> seen;
    return is_linear(id, seen) ? std::optional(StepSize{graph_.number(1), id}) : std::nullopt;
  }

  std::optional<StepSize> scaled(std::optional<StepSize> part, Operator op, Id by) {
    if (!part) return part;
    const formula::Node own = graph_[part->factor];
    const bool is_an_inverse = own.op == Operator::divide && graph_[own.in[0]].is(1);
    part->factor = op == Operator::multiply && is_an_inverse
                       ? graph_.add(Operator::divide, {}, by, own.in[1])
                       : graph_.add(op, {}, part->factor, by);
    return part;
  }

  std::optional<StepSize> split_anew(Id id) {
    if (!reads_g(id)) return std::nullopt;
    const formula::Node node = graph_[id];
    const auto [a, b, c] = node.in;
    if (is_g(id) || node.op == Operator::state || node.op == Operator::kept) return whole(id);
    if (node.op == Operator::negate) return split(a);
    if (node.is_sum())
      return !reads_g(a) || is_zero(a) ? split(b) : !reads_g(b) ? split(a) : whole(id);
    if (node.op == Operator::divide) return scaled(split(a), node.op, b);
    if (node.op == Operator::multiply) {
      const std::optional<StepSize> left = split(a), right = split(b);
      if (left.has_value() == right.has_value()) return std::nullopt;
      return left ? scaled(left, node.op, b) : scaled(right, node.op, a);
    }
    if (node.op != Operator::where) return std::nullopt;
    const std::optional<StepSize> chosen = split(b), other = split(c);
    if ((!chosen && reads_g(b)) || (!other && reads_g(c)) || (!chosen && !other))
      return std::nullopt;
    if (chosen && other && chosen->direction != other->direction) return whole(id);
    const Id still = graph_.number(0);
    return StepSize{
        graph_.add(node.op, {}, a, chosen ? chosen->factor : still, other ? other->factor : still),
        (chosen ? chosen : other)->direction};
  }

  /// Without each divisor 1 - b^t whose b is a weight of the direction.
  Id uncorrected(Id id, const std::vector<Id>& direction) {
    if (const auto known = uncorrected_.find(id); known != uncorrected_.end()) return known->second;
    const formula::Node node = graph_[id];
    const auto [a, b, c] = node.in;
    Id result = id;
    if (node.op == Operator::divide) {
      const bool corrects = graph_.is_correction(b) &&
                            std::ranges::count(direction, graph_[graph_[b].in[1]].in[0]) > 0;
      result = uncorrected(a, direction);
      if (!corrects) result = graph_.add(node.op, {}, result, settled(b));
    } else if (node.op == Operator::multiply) {
      const Id left = uncorrected(a, direction);
      result = graph_.add(node.op, {}, left, uncorrected(b, direction));
    } else if (node.op == Operator::where) {
      const Id chosen = uncorrected(b, direction);
      result = graph_.add(node.op, {}, a, chosen, uncorrected(c, direction));
    }
    return uncorrected_[id] = result;
  }

  const Question& question_;
  formula::Graph& graph_;
  std::map<Id, Id> settled_, uncorrected_;
  std::map<Id, std::optional<StepSize>> split_;
};

formula::Expression expression_of(const Question& question, Id id, int& room) {
  const auto named = [](std::string name) {
    return formula::Expression{.op = Operator::name, .name = std::move(name)};
  };
  const formula::Node& node = question.graph[id];
  if (node.op == Operator::number) return {.number = node.number};
  if (node.op == Operator::setting)
    return named(question.rule.name_of(static_cast<Setting>(node.index)));
  for (const auto& [name, own] : question.names) {
    if (own == id) return named(name);
  }
  for (const auto& [name, own] : question.old_names) {
    if (own == id) return named("old(" + name + ")");
  }
  if (--room < 0 || node.op == Operator::state || node.op == Operator::newton_schulz)
    return named("...");
  if (node.op == Operator::kept) return expression_of(question, node.in[0], room);
  formula::Expression whole{.op = node.op == Operator::square ? Operator::power : node.op,
                            .span = node.span};
  for (const Id part : node.in) {
    if (part != kNone) whole.operands.push_back(expression_of(question, part, room));
  }
  if (whole.operands.empty()) whole.operands.push_back(named("x"));
  if (node.op == Operator::square) whole.operands.push_back({.number = Number::binary(2)});
  if (node.op == Operator::axis_size)
    whole.operands.push_back({.number = Number::binary(node.index)});
  return whole;
}

}  // namespace

StepSize step_size_of(Question& question) { return Factoring(question).run(); }

std::string text_of(const Question& question, Id id) {
  int room = 40;
  return formula::to_string(expression_of(question, id, room));
}

}  // namespace truestep::properties::conjectures
