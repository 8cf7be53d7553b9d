#include "truestep/properties/conjectures/question.h"

#include <algorithm>

namespace truestep::properties::conjectures {
namespace {

void list_alternatives(const formula::Graph& graph, Id id, std::vector<Id>& list) {
  if (std::ranges::count(list, id) > 0) return;
  if (graph[id].op != Operator::either || list.size() >= formula::kMostOperands)
    return list.push_back(id);
  list_alternatives(graph, graph[id].in[0], list);
  list_alternatives(graph, graph[id].in[1], list);
}

std::vector<Shape> declared_shapes(const formula::Formula& formula) {
  std::vector<Shape> shapes;
  for (const ShapePattern& pattern : formula.syntax.shapes) {
    for (const std::size_t longer : {pattern.size(), std::size_t{0}, pattern.size() - 1}) {
      Shape shape = pattern;
      double size = 1;
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == kAnyLength) shape[axis] = axis == longer ? 3 : 2;
        size *= static_cast<double>(shape[axis]);
      }
      if (size >= 1 && size <= kMostElements && std::ranges::count(shapes, shape) == 0)
        shapes.push_back(shape);
    }
  }
  if (!shapes.empty()) return shapes;
  throw Unsupported("the search takes tensors of at most " + std::to_string(kMostElements) +
                    " elements, and the formula takes only " + in_words(formula.syntax.shapes));
}

}  // namespace

Question::Question(Rule given)
    : ClaimGraph(claim_graph(*formula::formula_of(given))),
      rule(std::move(given)),
      formula(formula::formula_of(rule)) {
  if (!rule.has_lr()) drawn.push_back(Setting::lr);
}

std::vector<Id> Question::cone() const {
  std::vector<Id> roots = exceptions;
  roots.insert(roots.end(), graph.new_state.values.begin(), graph.new_state.values.end());
  roots.insert(roots.end(), {graph.new_x, conclusion});
  return graph.cone(roots);
}

void Question::choose_shapes() {
  bool couples = false, has_rows = false, iterates = false;
  for (const Id id : cone()) {
    const formula::Node& node = graph[id];
    if (!node.is_reduction() && !node.reads_the_shape()) continue;
    couples = true;
    iterates |= node.op == Operator::newton_schulz;
    has_rows |= node.span == formula::Span::row || node.span == formula::Span::column ||
                node.op == Operator::rank || node.op == Operator::axis_size;
  }
  shapes = {{1}};
  if (couples) shapes.insert(shapes.end(), {{2}, {3}, {4}});
  if (has_rows || iterates) shapes.insert(shapes.end(), {{2, 2}, {2, 3}, {3, 2}, {4, 4}});
  if (couples && !formula->syntax.shapes.empty()) shapes = declared_shapes(*formula);
}

std::string statement_of(const formula::Expression& claim) {
  if (claim.op != Operator::either || claim.operands[0].op != Operator::invert)
    return formula::to_string(claim);
  return formula::to_string(claim.operands[1]) + " if " +
         formula::to_string(claim.operands[0].operands[0]);
}

Question typed_question(const Rule& rule, std::size_t number) {
  Question question(rule);
  question.statement = statement_of(rule.formula->syntax.claims[number]);
  const formula::Graph& graph = question.graph;
  std::vector<Id>& parts = question.exceptions;
  list_alternatives(graph, question.claims[number], parts);
  // The conclusion is the last alternative that speaks of the run, and not only of the settings.
  const auto concludes = [&](Id id) {
    return (id == parts.back() || graph[id].op != Operator::invert) &&
           (graph.reads(id, Operator::gradient) || graph.reads(id, Operator::parameter));
  };
  const auto found = std::find_if(parts.rbegin(), parts.rend(), concludes);
  question.conclusion = found == parts.rend() ? parts.back() : *found;
  std::erase(parts, question.conclusion);
  question.choose_shapes();
  return question;
}

Rule rule_of(const Question& question, const Instance& instance) {
  Rule rule = question.rule;
  for (const Setting setting : question.drawn) {
    if (instance.settings[setting] != rule[setting])
      rule.settings[setting] = Number::decimal(Number::binary(instance.settings[setting]).text());
  }
  return rule;
}

}  // namespace truestep::properties::conjectures
