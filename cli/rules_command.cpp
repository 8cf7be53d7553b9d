#include <fmt/format.h>

#include "truestep/cli/commands.h"
#include "truestep/cli/json_line.h"
#include "truestep/reference/equations.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/library.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/rule_to_solve.h"
#include "truestep/rules/spellings.h"
#include "truestep/rules/state.h"
#include "truestep/rules/text.h"

namespace truestep::cli {
namespace {

constexpr std::string_view kFullSummary = "AdaGrad with the whole matrix of outer products";

Json as_object(std::string_view list) {
  Json object = Json::object();
  for (const Assignment& entry : entries(list)) object[entry.key] = entry.value;
  return object;
}

Outcome list_dialects(bool json) {
  Json rows = Json::array();
  std::string text;
  std::map<std::string, std::vector<std::string>> by_optimizer;
  for (const Dialect& dialect : all_dialects()) {
    rows.push_back({{"name", dialect.name},
                    {"summary", dialect.summary},
                    {"tested", dialect.tested},
                    {"on_axes", dialect.typed == nullptr},
                    {"defaults", as_object(dialect.defaults)}});
    const std::string name = std::string(dialect.name) + (dialect.tested ? "" : "*");
    if (dialect.typed == nullptr) {
      text += fmt::format("{:<25}{}\n", name, dialect.summary);
    } else {
      by_optimizer[std::string(dialect.summary)].push_back(name);
    }
  }
  text += fmt::format("\nOnly `solve` takes this:\n{:<25}{}\n", kFullAdaGrad, kFullSummary);
  text += "\nThese are formulas, which the kernels and the claims do not take:\n";
  for (const auto& [summary, names] : by_optimizer)
    text += fmt::format("\n{}\n    {}\n", summary, join(names, "\n    "));
  text += "\nThese have no rule; `truestep rules NAME` says why:\n";
  for (const auto& entry : not_modelled()) text += "    " + entry.first + "\n";
  if (json)
    return {line_of(
        {{"rules", rows}, {"solve_only", {kFullAdaGrad}}, {"not_modelled", not_modelled()}})};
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
  if (rule.contains("axes")) add("axes", pairs(rule["axes"], "=", " "));
  if (rule.contains("kinds")) add("kinds", pairs(rule["kinds"], "=", " "));
  for (const Json& warning : rule.value("warnings", Json::array()))
    add("warning", warning.get<std::string>());
  return text;
}

std::string start_of(const Rule& rule, Slot slot) {
  if (has_a_plain_start(rule, slot)) return initial_value(rule, rule.settings, slot).text();
  const auto& declared = rule.formula->syntax.state;
  return to_string(
      std::ranges::find(declared, rule.name_of(slot), &formula::Statement::name)->value);
}

void describe_declarations(const formula::Formula& typed, Json& description) {
  description["formula"] = typed.text;
  description["kinds"] = Json::object();
  for (const formula::SettingUse& use : typed.settings.values) {
    if (!use.name.empty())
      description["kinds"][use.name] = spellings::kKind.at(static_cast<std::size_t>(use.kind));
  }
  description["warnings"] = typed.warnings;
}

Outcome describe_full_adagrad(const std::string& rule_text, bool json) {
  const RuleToSolve full = parse_rule_to_solve(rule_text);
  const Json description{
      {"name", kFullAdaGrad},
      {"summary", kFullSummary},
      {"rule", full.text()},
      {"equations",
       {"Q = Q + g g^T", "H = Q^(1/2), the root of the matrix",
        "x = x - lr H^-1 g, with the pseudo-inverse while H is singular"}},
      {"defaults", as_object("lr= initial_accumulator=0")},
      {"aliases", Json::object()},
      {"initial_state", {{"Q", full.rule.settings[Setting::initial_accumulator].text() + " I"}}},
      {"state_names", Json::object()},
      {"warnings",
       {"only `solve` takes this rule. A schedule scales lr, and a set is projected onto in the "
        "metric H"}}};
  return {json ? line_of(description) : described(description, {.summary = kFullSummary})};
}

}  // namespace

Outcome rules(const std::optional<std::string>& rule_text, bool json) {
  if (!rule_text) return list_dialects(json);
  if (names_full_adagrad(*rule_text)) return describe_full_adagrad(*rule_text, json);
  const Rule rule = parse_rule(*rule_text);
  const Dialect& dialect = dialect_of(rule);
  Json description{
      {"name", rule.dialect},
      {"summary", dialect.summary},
      {"rule", to_short_string(rule)},
      {"equations", reference::equations(rule)},
      {"defaults", as_object((rule.is_typed() ? dialect : find_dialect(rule.dialect)).defaults)},
      {"aliases", as_object(dialect.aliases)},
      {"initial_state", Json::object()},
      {"state_names", as_object(dialect.state_names)}};
  for (const Slot slot : kSlots) {
    if (keeps(rule, slot)) description["initial_state"][rule.name_of(slot)] = start_of(rule, slot);
  }
  if (rule.formula) {
    describe_declarations(*rule.formula, description);
  } else {
    for (const Axis& axis : axes_of(rule.axes))
      description["axes"][std::string(axis.name)] = axis.value_in(rule.axes).name;
  }
  return {json ? line_of(description) : described(description, dialect)};
}

Outcome rule_as_formula(const std::optional<std::string>& rule_text, bool json) {
  if (!rule_text) throw InputError("--formula needs a rule, such as torch.adamw");
  const std::string text = formula::file_text(parse_rule(*rule_text));
  return {json ? line_of({{"formula", text}}) : text};
}

}  // namespace truestep::cli
