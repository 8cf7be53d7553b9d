#include "truestep/properties/conjectures/example.h"

#include "truestep/rules/rule_string.h"

namespace truestep::properties::conjectures {
namespace {

Example::Numbers texts_of(std::span<const double> numbers) {
  Example::Numbers texts;
  for (const double number : numbers) texts.push_back(Number::binary(number + 0.0).text());
  return texts;
}

/// lhs/rhs, or rhs/lhs if both are negative. Sides of different signs are as far apart as can be.
double ratio_of(const Reading& reading) {
  const double a = reading.lhs, b = reading.rhs;
  const bool fails = reading.truth == Truth::fails;
  if (!((a > 0 && b > 0) || (a < 0 && b < 0)) || std::isnan(a / b)) {
    if (a == b) return fails || reading.relation == Operator::equal ? 1 : 0;
    return fails ? HUGE_VAL : reading.relation == Operator::equal ? 1 : 0;
  }
  if (reading.relation == Operator::equal) return std::max(a / b, b / a);
  if (reading.relation == Operator::unequal) return std::min(a / b, b / a);
  return a > 0 ? a / b : b / a;
}

}  // namespace

bool is_offered(const Rule& rule, Setting setting) {
  return uses(rule, setting) && (dialect_of(rule).takes(rule.name_of(setting)) ||
                                 (accepts(rule, setting) && rule[setting] != 0));
}

Example example_of(const Question& question, const Instance& instance, const Answer& answer) {
  const Reading& reading = answer.reading;
  Example example{.shape = question.shapes[instance.shape],
                  .start = texts_of(instance.start),
                  .element = answer.element,
                  .relation = reading.relation == Operator::less      ? "<"
                              : reading.relation == Operator::at_most ? "<="
                              : reading.relation == Operator::equal   ? "=="
                                                                      : "!=",
                  .lhs = reading.lhs + 0.0,
                  .rhs = reading.rhs + 0.0,
                  .excess = answer.excess,
                  .ratio = ratio_of(reading)};
  const Rule rule = rule_of(question, instance);
  for (const Setting setting : kSettings) {
    if (!is_offered(rule, setting)) continue;
    const auto& [name, value] =
        example.settings.emplace_back(rule.name_of(setting), rule.settings[setting].text());
    if (rule[setting] != question.rule[setting]) example.changed.push_back(name + "=" + value);
  }
  const std::size_t size = instance.start.size();
  for (std::size_t t = 0; t < answer.step; ++t)
    example.gradients.push_back(texts_of(std::span(instance.gradients).subspan(t * size, size)));
  if (example.shape.size() == 1 && !adds_a_profile(rule)) example.rule = to_string(rule);
  return example;
}

}  // namespace truestep::properties::conjectures
