#include "truestep/properties/conjectures/general.h"

#include "truestep/properties/conjectures/step_size.h"
#include "truestep/rules/text.h"

namespace truestep::properties::conjectures {
namespace {

bool is_a_multiple_of_x(const formula::Graph& graph, Id id) {
  const formula::Node& node = graph[id];
  if (node.op != Operator::multiply) return node.op == Operator::parameter;
  const auto [a, b, c] = node.in;
  return graph[a].is_uniform() ? is_a_multiple_of_x(graph, b)
                               : graph[b].is_uniform() && is_a_multiple_of_x(graph, a);
}

/// The settings that are called a weight decay, and the rates that only ever multiply x.
std::vector<Setting> decays_of(const Question& question) {
  const formula::Graph& graph = question.graph;
  PerSetting<bool> meets_x{}, meets_more{};
  for (const Id id : question.cone()) {
    if (graph[id].is_uniform()) continue;
    for (const Id operand : graph[id].in) {
      if (operand == kNone || !graph[operand].is_uniform()) continue;
      for (const Id part : graph.cone({&operand, 1})) {
        if (graph[part].op != Operator::setting) continue;
        (is_a_multiple_of_x(graph, id) ? meets_x
                                       : meets_more)[static_cast<Setting>(graph[part].index)] =
            true;
      }
    }
  }
  const Rule& rule = question.rule;
  std::vector<Setting> decays;
  for (const Setting setting : kSettings) {
    const std::string name = rule.name_of(setting);
    if (setting == Setting::lr || !uses(rule, setting) || rule[setting] == 0) continue;
    if (name.ends_with("weight_decay") || name == dialect_of(rule).canonical("weight_decay") ||
        setting == Setting::post_decay ||
        (meets_x[setting] && !meets_more[setting] && rule.kind_of(setting) == Kind::rate &&
         rule[setting] < 1))
      decays.push_back(setting);
  }
  return decays;
}

Id move_of(Question& question) {
  return question.graph.add(Operator::subtract, {}, question.graph.new_x,
                            question.old_names.at("x"));
}

void pose_monotone_steps(Question& question) {
  formula::Graph& graph = question.graph;
  const auto [factor, direction] = step_size_of(question);
  const Id size = graph.add(Operator::abs, {}, factor), before = graph.add(Operator::old, {}, size);
  question.exceptions = {graph.add(Operator::equal, {}, before, graph.number(0))};
  question.conclusion = graph.add(Operator::at_most, {}, size, before);
  question.statement += " Here it is " + text_of(question, factor) + ", and multiplies " +
                        text_of(question, direction) + ".";
}

void pose_bounded_steps(Question& question) {
  if (!uses(question.rule, Setting::lr)) throw Unsupported("the formula has no lr");
  if (question.rule[Setting::lr] == 0) throw Unsupported("lr is 0, so it is no unit");
  formula::Graph& graph = question.graph;
  const Id length = graph.add(Operator::abs, {}, move_of(question));
  const Id in_units = graph.add(Operator::divide, {}, length, question.names.at("lr"));
  question.conclusion = graph.add(Operator::at_most, {}, in_units, graph.number(1));
  question.is_measured = true;
}

// The terms of the inner product are summed by sign, so that the two sides have a ratio.
void pose_descending_steps(Question& question) {
  const Rule& rule = question.rule;
  formula::Graph& graph = question.graph;
  const Id terms = graph.add(Operator::multiply, {}, question.old_names.at("g"), move_of(question));
  const auto positive_part = [&](Id id) {
    return graph.add(Operator::sum, {}, graph.add(Operator::max, {}, id, graph.number(0)));
  };
  Id uphill = positive_part(terms),
     downhill = positive_part(graph.add(Operator::negate, {}, terms));
  const auto option = rule.options.find("maximize");
  if (rule.formula ? option != rule.options.end() && option->second
                   : rule.axes.direction == Direction::maximize) {
    std::swap(uphill, downhill);
    question.statement += " This rule maximises, so g is negated.";
  }
  question.conclusion = graph.add(Operator::at_most, {}, uphill, downhill);
}

}  // namespace

const std::array<GeneralProperty, 3>& general_properties() {
  static const std::array<GeneralProperty, 3> all{{
      {"steps-never-rise",
       "No element's step size is larger than in the step before, unless that was 0. The step "
       "size is the factor on the gradient or on its average, apart from that average's bias "
       "correction.",
       pose_monotone_steps},
      {"steps-within-lr", "No element moves by more than lr: abs(x - old(x)) / lr <= 1.",
       pose_bounded_steps},
      {"steps-descend",
       "No move d = x - old(x) points uphill: the positive terms of <g, d> sum to no more than the "
       "negative ones. The descent lemma bounds the change in an L-smooth F by <g, d> + L |d|^2/2, "
       "and so promises a decrease, for a small enough L, only if <g, d> < 0.",
       pose_descending_steps},
  }};
  return all;
}

Question general_question(const GeneralProperty& property, Rule rule) {
  if (rule.schedule == Schedule::fixed_horizon && rule.horizon < 1)
    throw Unsupported("schedule=fixed-horizon needs the number of steps: add horizon=...");
  std::vector<std::string> left_out;
  if (std::exchange(rule.set, {}).kind != SetKind::everything) left_out.emplace_back("no set");
  Question question(std::move(rule));
  for (const Setting setting : decays_of(question)) {
    question.rule.settings[setting] = Number::decimal("0");
    left_out.push_back(question.rule.name_of(setting) + "=0");
  }
  question.choose_shapes();
  question.statement = property.definition;
  property.pose(question);
  if (!left_out.empty())
    question.statement += " It is asked of the rule with " + join(left_out, " and ") + ".";
  return question;
}

}  // namespace truestep::properties::conjectures
