#include "truestep/rules/formula/specialization.h"

#include <algorithm>

#include "truestep/rules/formula/formula.h"

namespace truestep::formula {
namespace {

/// NaN stands for what is not known.
struct Knowledge {
  const Formula& formula;
  const Rule& rule;
  const Settings& settings;
  SettingSet unknown;
  double t;
  const TensorFacts* tensor;

  double operator()(const Node& leaf) const {
    if (leaf.op == Operator::step) return t;
    if (leaf.op == Operator::option)
      return rule.options.at(formula.syntax.options[leaf.index].name) ? 1 : 0;
    if (leaf.op != Operator::setting)
      return tensor == nullptr ? NAN : measure(leaf.op, leaf.span, leaf.index, *tensor);
    const auto setting = static_cast<Setting>(leaf.index);
    return has(unknown, setting) ? NAN : settings[setting].value();
  }
};

/// Whole numbers are compared exactly. So are two bare numbers that are equal, or that no format
/// could confuse.
bool is_decided(const Graph& graph, const PlainCondition& condition,
                const std::vector<double>& values) {
  const auto is_whole = [&](Id id) {
    return values[id] == std::floor(values[id]) && std::abs(values[id]) < 0x1p53;
  };
  if (std::ranges::all_of(condition.cone, is_whole)) return true;
  // A remainder has no other way to be computed. Only a fit tries a count that is not whole.
  if (std::ranges::any_of(condition.cone, [&](Id id) { return graph[id].op == Operator::mod; }))
    return std::ranges::none_of(condition.cone, [&](Id id) { return std::isnan(values[id]); });
  const Node& node = graph[condition.node];
  if (!node.is_comparison() || condition.cone.size() > 3 || graph[node.in[0]].in[0] != kNone ||
      graph[node.in[1]].in[0] != kNone)
    return false;
  const double a = values[node.in[0]], b = values[node.in[1]];
  return a == b ||
         std::abs(a - b) > 2 * info(Format::bfloat16).unit_roundoff * (std::abs(a) + std::abs(b));
}

Specialization decided_by(const Knowledge& known) {
  const Formula& formula = known.formula;
  Specialization result;
  for (const Setting setting : kSettings) {
    const SettingUse& use = formula.settings[setting];
    // An average stays one at a weight of 0, and a step stays one at an lr of 0.
    if (!use.name.empty() && use.kind != Kind::weight && setting != Setting::lr &&
        !has(known.unknown, setting) && known.settings[setting].value() == 0)
      result.zero |= bit(setting);
  }
  thread_local std::vector<double> values;
  for (std::size_t k = 0; k < formula.plain_conditions.size(); ++k) {
    const PlainCondition& condition = formula.plain_conditions[k];
    formula.graph.evaluate(condition.cone, std::cref(known), values);
    if (!is_decided(formula.graph, condition, values)) continue;
    result.decided |= std::uint64_t{1} << k;
    if (values[condition.node] != 0) result.holds |= std::uint64_t{1} << k;
  }
  return result;
}

Node bare(const Node& node, const std::vector<Id>& ids) {
  if (node.in[0] == kNone) return node;
  Node copy{node.op, node.in, node.index, node.span, {}, node.place};
  for (Id& operand : copy.in) operand = operand == kNone ? kNone : ids[operand];
  if (node.op == Operator::kept) copy.extent = node.extent;
  return copy;
}

}  // namespace

double measure(Operator op, Span span, int index, const TensorFacts& tensor) {
  const auto counted = static_cast<Extent>(index);
  if (op == Operator::axis_size) {
    const auto rank = std::ssize(tensor.grid.shape), axis = index < 0 ? rank + index : index;
    return axis >= 0 && axis < rank ? static_cast<double>(tensor.grid.shape[axis]) : 1;
  }
  if (op == Operator::epsilon) return 2 * info(tensor.format).unit_roundoff;
  const Grid& grid = tensor.grid;
  if (op == Operator::rank) return static_cast<double>(grid.shape_of(counted).size());
  return static_cast<double>(grid.count(counted & ~reduced(counted, span)));
}

Specialization for_a_run(const Formula& formula, const Rule& rule, const Settings& settings,
                         SettingSet varying, const TensorFacts* tensor) {
  for (const Setting setting : kSettings) {
    if (formula.settings[setting].kind == Kind::size) varying &= ~bit(setting);
  }
  varying |= bit(Setting::lr);  // a rival's is another
  Specialization run = decided_by({formula, rule, settings, varying, NAN, tensor});
  run.zero_throughout = run.zero;
  run.kept = formula.kept_in(run);
  return run;
}

Specialization for_a_step(const Formula& formula, const Rule& rule, const Specialization& run,
                          const Settings& settings, std::int64_t t, const TensorFacts& tensor) {
  Specialization step = decided_by({formula, rule, settings, 0, static_cast<double>(t), &tensor});
  step.zero_throughout = run.zero_throughout & step.zero;
  step.kept = run.kept;
  return step;
}

SpecialGraph specialize(const Formula& formula, const Specialization& how) {
  const Graph& general = formula.graph;
  std::vector<Id> ids(general.size(), kNone);
  SpecialGraph special;
  Graph& graph = special.graph;
  for (std::size_t k = 0; k < formula.plain_conditions.size(); ++k) {
    if ((how.decided >> k & 1U) != 0)
      ids[formula.plain_conditions[k].node] =
          graph.number(static_cast<double>(how.holds >> k & 1U));
  }
  const bool dampens = !formula.settings[Setting::dampening].name.empty() &&
                       !has(how.zero_throughout, Setting::dampening);
  std::vector<bool> lacks_momentum(general.size());
  for (Id id = 0; id < general.size(); ++id) {
    if (ids[id] != kNone) continue;
    Node node = bare(general[id], ids);
    if (node.op == Operator::setting) {
      const auto setting = static_cast<Setting>(node.index);
      node.is_zero = has(how.zero, setting);
      node.is_absent = has(how.zero_throughout, setting) &&
                       formula.settings[setting].kind == Kind::momentum && !dampens;
    }
    lacks_momentum[id] =
        node.is_absent || std::ranges::any_of(general[id].in, [&](Id part) {
          return part != kNone && general[part].op != Operator::kept && lacks_momentum[part];
        });
    // State that no later step reads may still be stored, and be read back in this one.
    const bool is_not_stored =
        node.op == Operator::kept && node.index != kNone &&
        ((!has(how.kept, node.index) && lacks_momentum[id]) ||
         (graph[node.in[0]].op == Operator::state && graph[node.in[0]].index == node.index));
    ids[id] = is_not_stored ? node.in[0] : graph.add(node);
  }
  graph.new_x = ids[general.new_x];
  for (const Slot slot : kSlots) {
    if (general.new_state[slot] != kNone && has(how.kept, slot))
      graph.new_state[slot] = ids[general.new_state[slot]];
  }
  for (const Reduction& reduction : formula.reductions)
    special.reductions.push_back(ids[reduction.node]);
  return special;
}

bool writes(const Rule& rule, Slot slot) {
  Specialization run = for_a_run(*rule.formula, rule, rule.settings, 0, nullptr);
  run.kept = ~SlotSet{0};
  const Graph graph = specialize(*rule.formula, run).graph;
  return graph.new_state[slot] != kNone && graph[graph.new_state[slot]].op != Operator::state;
}

}  // namespace truestep::formula
