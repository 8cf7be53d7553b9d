#include "truestep/oracle/compare/coupled_decay.h"

#include "truestep/oracle/variants/equivalence.h"
#include "truestep/rules/dialects.h"

namespace truestep::oracle {
namespace {

Rule with_weight_decay(Rule rule, const std::string& decay) {
  rule.settings[Setting::weight_decay] = Number::decimal(decay);
  return rule;
}

bool decays_through_the_gradient(const Rule& rule) {
  if (!accepts(rule, Setting::weight_decay) || rule.is_typed()) return false;
  const std::string decay = "0.125";
  return !exact_gap(with_weight_decay(rule, decay),
                    put_together(with_weight_decay(rule, "0"), {{"coupled_decay", decay}}));
}

}  // namespace

RuleAndSurroundings with_decay_outside(RuleAndSurroundings rule) {
  if (rule.inner[Setting::weight_decay] == 0 || rule.around.contains("coupled_decay") ||
      !decays_through_the_gradient(rule.inner))
    return rule;
  rule.around["coupled_decay"] = rule.inner.settings[Setting::weight_decay].text();
  rule.inner = with_weight_decay(rule.inner, "0");
  return rule;
}

RuleAndSurroundings with_decay_inside(RuleAndSurroundings rule) {
  if (rule.inner[Setting::weight_decay] != 0 || !rule.around.contains("coupled_decay") ||
      !decays_through_the_gradient(rule.inner))
    return rule;
  rule.inner = with_weight_decay(rule.inner, rule.around.extract("coupled_decay").mapped());
  return rule;
}

}  // namespace truestep::oracle
