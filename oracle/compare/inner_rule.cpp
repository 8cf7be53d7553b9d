#include "truestep/oracle/compare/inner_rule.h"

#include "truestep/rules/error.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/rule_words.h"
#include "truestep/rules/surroundings.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {

RuleAndSurroundings taken_apart(const Rule& rule) {
  if (!rule.formula || !rule.formula->is_surrounded || rule.is_typed()) return {rule, {}};
  std::vector<std::string> words = rule_words(to_string(rule));
  const Surroundings around = take_surroundings(words, find_dialect(rule.dialect));
  RuleAndSurroundings parts{parse_rule(join(words, " ")), around.choices()};
  for (const auto& [key, number] : around.settings) parts.around[key] = number.text();
  return parts;
}

Rule put_together(const Rule& inner, const RuleWords& around) {
  if (around.empty()) return inner;
  std::string text = to_string(inner);
  for (const auto& [key, value] : around) {
    if (dialect_of(inner).takes(key))
      throw InputError(key + " means something else in " + inner.dialect);
    text.append(" ").append(key).append("=").append(value);
  }
  return parse_rule(text);
}

}  // namespace truestep::oracle
