#include "truestep/rules/surroundings.h"

#include <algorithm>

#include "truestep/rules/formula/formula.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/rule_values.h"
#include "truestep/rules/schedule_lines.h"
#include "truestep/rules/text.h"

namespace truestep {
namespace {

struct Key {
  const char* name;
  const char* kind;
  const char* usual;
  const char* aliases;  ///< in Keras, Optax and transformers
};

constexpr std::array<Key, 11> kKeys{{
    {"clip_value", "rate", "0.5", "clipvalue"},
    {"clip_norm", "rate", "1", "clipnorm"},
    {"clip_global_norm", "rate", "1", "global_clipnorm max_grad_norm clip_grad_norm"},
    {"coupled_decay", "rate", "0.01", ""},
    {"warmup_steps", "count", "100", "num_warmup_steps"},
    {"total_steps", "count", "1000", "num_training_steps"},
    {"start_lr", "rate", "0", "init_value"},
    {"end_lr", "rate", "0", "end_value"},
    {"lr_factor", "fraction", "0.1", ""},
    {"lr_period", "count", "1000", ""},
    {"decay_min_rank", "size", "2", ""},
}};

/// The words that are no settings.
constexpr std::array<std::string_view, 4> kChoices{"lr_curve", "staircase", "milestones", "lazy"};

std::vector<std::int64_t> milestones_in(std::string_view text) {
  constexpr std::size_t most = 32;
  std::vector<std::int64_t> steps;
  for (const std::string& item : rule_values::list(text))
    steps.push_back(rule_values::positive_integer(item));
  if (steps.size() > most) throw InputError("there may be " + std::to_string(most) + " at most");
  if (std::ranges::adjacent_find(steps, std::greater_equal{}) != steps.end())
    throw InputError("each must be later than the one before");
  return steps;
}

void read_a_choice(Surroundings& around, const std::string& key, const std::string& value) {
  constexpr std::array<std::string_view, 2> curves{"cosine", "linear"};
  if (key == "lr_curve")
    around.is_linear = rule_values::choice(value, curves) == 1;
  else if (key == "milestones")
    around.milestones = milestones_in(value);
  else
    (key == "lazy" ? around.is_lazy : around.is_staircase) = rule_values::boolean(value);
}

const Key* key_called(std::string_view word) {
  const auto* const found = std::ranges::find_if(kKeys, [&](const Key& key) {
    return word == key.name ||
           (!word.empty() && std::ranges::count(split(key.aliases, ' '), word) > 0);
  });
  return found == kKeys.end() ? nullptr : found;
}

void rename(formula::Expression& part, std::string_view from, std::string_view to) {
  if (part.op == formula::Operator::name && part.name == from) part.name = to;
  for (formula::Expression& operand : part.operands) rename(operand, from, to);
}

std::string declarations(const Surroundings& around, const Dialect& inner) {
  std::string settings, kinds, aliases;
  for (const Key& key : kKeys) {
    if (!around.has(key.name)) continue;
    settings += std::string(" ") + key.name + "=" + key.usual;
    kinds += std::string(" ") + key.name + "=" + key.kind;
    for (const std::string& alias : split(key.aliases, ' ')) {
      if (!alias.empty() && !inner.takes(inner.canonical(alias)))
        aliases += " " + alias + "=" + key.name;
    }
  }
  return (settings.empty() ? "" : "settings" + settings + "\nkind" + kinds + "\n") +
         (aliases.empty() ? "" : "alias" + aliases + "\n") + (around.is_lazy ? "axes first\n" : "");
}

std::string clipping(const Surroundings& around, const Dialect& inner) {
  const std::string guard = guards_its_clipping(inner) ? " + 1e-6" : "";
  std::string lines = around.has("clip_value") ? "g = clamp(g, -clip_value, clip_value)\n" : "";
  if (around.has("clip_norm"))
    lines += "g = g * clip_norm / max(norm(g)" + guard + ", clip_norm)\n";
  if (around.has("clip_global_norm"))
    lines += "g = g * clip_global_norm / max(global_norm(g)" + guard + ", clip_global_norm)\n";
  return lines;
}

std::string coupled_decay(const Surroundings& around) {
  if (!around.has("coupled_decay")) return "";
  return around.has("decay_min_rank")
             ? "g = g + where(rank(x) >= decay_min_rank, coupled_decay, 0) * x\n"
             : "g = g + coupled_decay * x\n";
}

std::string steps_of(const formula::Formula& inner, const Surroundings& around) {
  std::string text = around.is_lazy ? "has_gradient = row_sum(g != 0) > 0\n" : "";
  const std::string schedule = schedule_lines(around);
  text += clipping(around, inner.dialect) + coupled_decay(around) + schedule;
  if (around.has("decay_min_rank") && inner.dialect.takes("weight_decay"))
    text += "masked_decay = where(rank(x) >= decay_min_rank, weight_decay, 0)\n";
  std::vector<formula::Statement> lines = inner.syntax.lines;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const std::string& name = line->name;
    if (!schedule.empty()) rename(line->value, "lr", "scheduled_lr");
    if (around.has("decay_min_rank")) rename(line->value, "weight_decay", "masked_decay");
    const auto slot = inner.slot_named(name);
    const bool has_rows = name == "x" || (slot && inner.state[*slot].extent == formula::kElement);
    const bool is_held =
        around.is_lazy && has_rows && !around.never_lazy.contains(name) &&
        std::ranges::count(line + 1, lines.end(), name, &formula::Statement::name) == 0;
    text += is_held ? name + " = where(has_gradient, " + to_string(line->value) + ", old(" + name +
                          "))\n"
                    : to_string(*line) + "\n";
  }
  return text;
}

void require_a_fit(const Rule& rule, const Surroundings& around) {
  require_one_schedule(around);
  if (!schedule_lines(around).empty() && !uses(rule, Setting::lr))
    throw InputError("a schedule needs a rule with an lr");
  if (around.has("decay_min_rank") && !accepts(rule, Setting::weight_decay) &&
      !around.has("coupled_decay"))
    throw InputError("decay_min_rank needs coupled_decay, or a rule with weight_decay");
  if (around.is_lazy && !rule.is_element_wise())
    throw InputError("lazy=true needs a rule in which each element steps by itself");
}

std::shared_ptr<const formula::Formula> formula_around(const Rule& rule,
                                                       const Surroundings& around) {
  const formula::Formula inner(rule.dialect,
                               rule.formula ? rule.formula->text : formula::file_text(rule),
                               formula::Origin::named);
  std::vector<std::string> head = split(inner.text, '\n');
  head.resize(inner.syntax.lines.front().place.line - 1);
  const std::string text = std::string(trim(join(head, "\n"))) + "\n" +
                           declarations(around, inner.dialect) + "\n" + steps_of(inner, around);
  std::string built_in = rule.formula ? "" : words_of_choices(rule);
  for (const auto& [key, value] : around.choices())
    built_in.append(" ").append(key).append("=").append(value);
  // Programs are remembered by formula, and `watch` reads one rule again at every step.
  thread_local std::shared_ptr<formula::Formula> latest;
  if (latest && latest->name == rule.dialect && latest->text == text &&
      latest->built_in == built_in)
    return latest;
  latest = std::make_shared<formula::Formula>(
      around.never_lazy.empty() ? rule.dialect : "formula", text,
      around.never_lazy.empty() ? formula::Origin::named : formula::Origin::text);
  if (around.never_lazy.empty()) latest->built_in = built_in;
  latest->is_surrounded = true;
  latest->dialect.tested = dialect_of(rule).tested;
  return latest;
}

}  // namespace

std::map<std::string, std::string> Surroundings::choices() const {
  std::map<std::string, std::string> words;
  if (is_linear) words["lr_curve"] = "linear";
  if (is_staircase) words["staircase"] = "true";
  if (is_lazy) words["lazy"] = "true";
  for (const std::int64_t steps : milestones)
    words["milestones"] += (steps == milestones[0] ? "" : ",") + std::to_string(steps);
  return words;
}

bool guards_its_clipping(const Dialect& dialect) {
  constexpr std::array<std::string_view, 9> on_pytorch{
      "torch",        "timm",      "optimi",  "schedulefree", "transformers",
      "bitsandbytes", "deepspeed", "torchao", "apex"};
  return std::ranges::count(on_pytorch, dialect.source()) > 0;
}

std::vector<std::string> surrounding_keys() {
  std::vector<std::string> names(kChoices.begin(), kChoices.end());
  std::ranges::transform(kKeys, std::back_inserter(names), &Key::name);
  return names;
}

bool is_a_surrounding(std::string_view key) {
  return std::ranges::count(kChoices, key) > 0 || key_called(key) != nullptr;
}

Surroundings take_surroundings(std::vector<std::string>& words, const Dialect& dialect) {
  Surroundings around;
  std::set<std::string> seen;
  std::erase_if(words, [&](const std::string& word) {
    const std::size_t equals = word.find('=');
    std::string name = lower_case(word.substr(0, equals));
    std::ranges::replace(name, '-', '_');
    if (equals == std::string::npos || !is_a_surrounding(name) ||
        dialect.takes(dialect.canonical(name)))
      return false;
    const Key* const key = key_called(name);
    const std::string value = word.substr(equals + 1);
    try {
      if (!seen.insert(key == nullptr ? name : key->name).second)
        throw InputError("that is set twice");
      if (key == nullptr) {
        read_a_choice(around, name, value);
      } else if (dialect.takes(key->name)) {
        throw InputError(std::string(dialect.name) + " has a " + key->name + " of its own");
      } else if (lower_case(value) != "none" && Number::decimal(value).value() != 0) {
        around.settings[key->name] = Number::decimal(value);
      }
    } catch (const InputError& error) {
      throw InputError("in " + quote(word) + ": " + error.what());
    }
    return true;
  });
  return around;
}

Rule surrounded(Rule rule, const Surroundings& around) {
  require_a_fit(rule, around);
  if (around.settings.empty() && !around.is_lazy) return rule;
  Rule outer{
      .options = rule.options, .profile = rule.profile, .formula = formula_around(rule, around)};
  outer.dialect = outer.formula->name;
  if (around.is_lazy) outer.options["lazy"] = true;
  outer.settings[Setting::lr] = rule.settings[Setting::lr];
  for (const Setting setting : kSettings) {
    const std::string name = outer.name_of(setting);
    if (name.empty()) continue;
    outer.settings[setting] = around.has(name) ? around.settings.at(name) : rule.settings[setting];
    if (around.has(name)) validate(outer, setting, outer.settings[setting]);
  }
  return outer;
}

}  // namespace truestep
