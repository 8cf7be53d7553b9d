#include <fmt/format.h>

#include "truestep/cli/commands.h"
#include "truestep/cli/json_line.h"
#include "truestep/reference/equations.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/state.h"
#include "truestep/rules/text.h"

namespace truestep::cli {
namespace {

Json as_object(std::string_view list) {
  Json object = Json::object();
  for (const Assignment& entry : entries(list)) object[entry.key] = entry.value;
  return object;
}

Outcome list_dialects(bool json) {
  Json rows = Json::array();
  std::string text;
  for (const Dialect& dialect : all_dialects()) {
    rows.push_back({{"name", dialect.name},
                    {"summary", dialect.summary},
                    {"tested", dialect.tested},
                    {"defaults", as_object(dialect.defaults)}});
    text += fmt::format("{:<25}{}\n", std::string(dialect.name) + (dialect.tested ? "" : "*"),
                        dialect.summary);
  }
  if (json) return {line_of({{"rules", rows}})};
  return {text +
          "\n* Never run against its library here, so its formula and defaults are assumed.\n"
          "`truestep rules NAME` prints a rule's equations, settings and defaults.\n"};
}

std::string described(const Json& rule, const Dialect& dialect) {
  std::string text = fmt::format(
      "{}\n\nAt step t = 1, 2, ..., with parameter x and gradient g:\n\n", dialect.summary);
  for (const Json& line : rule["equations"]) text += "    " + line.get<std::string>() + "\n";
  text += "\n";
  const auto add = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("{:<10}{}\n", label, value);
  };
  const auto pairs = [](const Json& object, std::string_view between, std::string_view separator) {
    std::vector<std::string> words;
    for (auto entry = object.begin(); entry != object.end(); ++entry) {
      const auto value = entry->get<std::string>();
      words.push_back(entry.key() + (value.empty() ? "=(required)" : std::string(between) + value));
    }
    return join(words, separator);
  };
  add("rule", rule["rule"].get<std::string>());
  add("defaults", pairs(rule["defaults"], "=", " "));
  add("aliases", pairs(rule["aliases"], " for ", "; "));
  add("state", pairs(rule["initial_state"], " starts at ", "; "));
  add("names", pairs(rule["state_names"], " for ", "; ") +
                   (dialect.negates_buffer ? "; the buffer is stored negated" : ""));
  add("axes", pairs(rule["axes"], "=", " "));
  return text;
}

}  // namespace

Outcome rules(const std::optional<std::string>& rule_text, bool json) {
  if (!rule_text) return list_dialects(json);
  const Rule rule = parse_rule(*rule_text);
  const Dialect& dialect = find_dialect(rule.dialect);
  Json description{{"name", rule.dialect},
                   {"summary", dialect.summary},
                   {"rule", to_string(rule)},
                   {"equations", reference::equations(rule)},
                   {"defaults", as_object(dialect.defaults)},
                   {"aliases", as_object(dialect.aliases)},
                   {"initial_state", Json::object()},
                   {"state_names", as_object(dialect.state_names)}};
  for (const Slot slot : kSlots) {
    if (!keeps(rule.axes, slot)) continue;
    description["initial_state"][to_string(slot)] =
        initial_value(rule.axes, rule.settings, slot).text();
  }
  for (const Axis& axis : axes_of(rule.axes)) {
    description["axes"][std::string(axis.name)] = axis.value_in(rule.axes).name;
  }
  return {json ? line_of(description) : described(description, dialect)};
}

}  // namespace truestep::cli
