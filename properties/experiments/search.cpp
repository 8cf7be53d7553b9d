#include "truestep/properties/experiments/search.h"

#include "truestep/properties/certificates/stepping.h"
#include "truestep/properties/experiments/support.h"
#include "truestep/rules/text.h"

namespace truestep::properties {

Rule bare(Rule rule) {
  require_axes(rule, "the search");
  if (rule.axes.factored) throw Unsupported("the search covers element-wise rules only");
  for (const Setting setting : {Setting::weight_decay, Setting::lr_decay, Setting::post_decay}) {
    rule.settings[setting] = Number::binary(0);
  }
  if (const auto option = rule.options.find("maximize"); option != rule.options.end()) {
    option->second = false;
  }
  rule.axes.direction = Direction::minimize;
  rule.beta1_schedule = Schedule::constant;
  rule.horizon = 0;
  return per_unit_step({rule}).rule;
}

std::vector<Row> period_of(std::int64_t c) {
  std::vector<Row> gradients(c, Row{-1});
  gradients.at(0) = {static_cast<double>(c)};
  return gradients;
}

std::optional<std::int64_t> find_period(const Rule& rule) { return least_spike(circuit_of(rule)); }

std::string short_name(const Rule& rule) {
  std::vector<std::string> words;
  for (const std::string& word : split(to_string(rule), ' ')) {
    const std::string key = word.substr(0, word.find('='));
    if (words.empty() || key.starts_with("axis.") || rule.options.contains(key)) {
      words.push_back(word);
    }
  }
  return join(words, " ");
}

std::string bare_name(const Rule& rule) {
  std::vector<std::string> lacks;
  if (is_active(rule, Setting::weight_decay) || rule[Setting::post_decay] != 0)
    lacks.emplace_back("weight decay");
  if (rule.beta1_schedule != Schedule::constant || rule.schedule != Schedule::constant ||
      rule[Setting::lr_decay] != 0)
    lacks.emplace_back("schedule");
  if (rule.axes.direction != Direction::minimize) lacks.emplace_back("maximize");
  return short_name(bare(rule)) + (lacks.empty() ? "" : " without its " + join(lacks, " or "));
}

std::string search_title(const Rule& rule, bool found, bool certified) {
  if (!found) return bare_name(rule) + ": no counterexample was found";
  return bare_name(rule) + (certified ? " does not converge" : " drifts away from the optimum");
}

bool forgets_a_spike(const Rule& rule) {
  return rule.axes.averages_square() && rule.axes.numerator != Numerator::sign;
}

}  // namespace truestep::properties
