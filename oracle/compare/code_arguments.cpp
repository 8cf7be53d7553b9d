#include "truestep/oracle/compare/code_arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "truestep/oracle/compare/inner_rule.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/error.h"
#include "truestep/rules/python_text.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

using Role = Constructor::Argument::Role;

/// Keras refuses an int for a float, and others a float for an int.
std::string python_number(double value, bool is_a_count) {
  const std::string text = fmt::format("{}", value == 0 ? 0 : value);
  return is_a_count || text.find_first_of(".e") != std::string::npos ? text : text + ".0";
}

/// A rule's settings, options, choices and formats, by their keys.
RuleWords words_in(const Rule& rule) {
  RuleWords words;
  for (const Assignment& word : entries(trim(to_short_string(rule).substr(rule.dialect.size()))))
    words[word.key] = word.value;
  for (const Setting setting : kSettings) {
    const Kind kind = rule.kind_of(setting);
    if (words.contains(rule.name_of(setting)))
      words[rule.name_of(setting)] =
          python_number(rule[setting], is_whole(kind) || kind == Kind::size);
  }
  for (const auto& [option, on] : rule.options) words[option] = on ? "True" : "False";
  words.erase("state");
  for (const Slot slot : kSlots) {
    if (const auto format = rule.profile.state[slot]; format && !rule.name_of(slot).empty())
      words["state." + rule.name_of(slot)] = to_string(*format);
  }
  // These describe the library's arithmetic, and ask nothing of it.
  for (const char* key :
       {"compute", "scalars", "approximate", "narrow_product", "sum_depth", "iteration_rounding"})
    words.erase(key);
  if (rule.options.contains("relative_step") && rule.options.at("relative_step")) words.erase("lr");
  return words;
}

/// Empty if the rule has nothing to say of it.
std::string python_value(const Constructor& constructor, const Constructor::Argument& argument,
                         const RuleWords& words) {
  if (argument.meaning.find('|') != std::string::npos) {
    const std::vector<std::string> choices = split(argument.meaning, '|');
    const auto on = std::ranges::find_if(choices, [&](const std::string& choice) {
      return words.contains(choice) && words.at(choice) == "True";
    });
    return "\"" + (on == choices.end() ? choices[0] : *on) + "\"";
  }
  std::vector<std::string> values;
  for (const std::string& name : split(argument.meaning, ',')) {
    const std::string key = name.substr(name.starts_with('-') ? 1 : 0);
    if (!words.contains(key)) return "";
    const std::string& value = words.at(key);
    if (key.starts_with("state."))
      return constructor.framework == "torch" ? "torch." + value : "\"" + value + "\"";
    const bool is_off =
        argument.zero_is_none && values.empty() && python_text::number_in(value) == 0;
    values.push_back(is_off ? "None" : (key == name ? "" : "-") + value);
  }
  return values.size() == 1 ? values[0] : "(" + join(values, ", ") + ")";
}

/// `condition` is a key, for a word that is on, or else key=0, key<1 or key>0.
bool holds(const std::string& condition, const RuleWords& words) {
  const std::size_t mark = condition.find_first_of("=<>");
  const auto word = words.find(condition.substr(0, mark));
  const std::string text = word == words.end() || word->second == "False" ? "0" : word->second;
  const double value = python_text::number_in(text).value_or(1);
  if (mark == std::string::npos) return value != 0;
  const double limit = std::stod(condition.substr(mark + 1));
  return condition[mark] == '='   ? value == limit
         : condition[mark] == '<' ? value < limit
                                  : value > limit;
}

void require_a_willing_library(const CallParts& parts, RuleWords words) {
  words.insert(parts.schedule.begin(), parts.schedule.end());
  words.insert(parts.clipping.begin(), parts.clipping.end());
  if (!parts.schedule.empty()) words["schedule"] = "True";
  if (!parts.clipping.empty()) words["clipping"] = "True";
  for (const std::vector<std::string>& conditions : parts.constructor->refusals) {
    if (std::ranges::all_of(conditions, [&](const auto& one) { return holds(one, words); })) {
      throw Unsupported(parts.constructor->path + " does not give this rule with " +
                        join(conditions, " and "));
    }
  }
}

Arguments arguments_to_write(const CallParts& parts, const RuleWords& usual,
                             const std::set<std::string>& needed) {
  Arguments written;
  for (const Constructor::Argument& argument : parts.constructor->arguments) {
    if (argument.role == Role::idle && !argument.values.empty())
      written.emplace_back(argument.name, argument.values[0]);
    const auto own = parts.all_arguments.find(argument.name);
    if (own == parts.all_arguments.end()) continue;
    const bool is_needed = std::ranges::any_of(
        split(argument.meaning, ','), [&](const std::string& key) { return needed.contains(key); });
    if (is_needed || own->second != python_value(*parts.constructor, argument, usual))
      written.emplace_back(*own);
  }
  return written;
}

/// The keys that come out otherwise when the call is read again.
std::set<std::string> keys_lost(const CallParts& parts, const RuleWords& words) {
  const RuleWords read =
      words_in(parse_rule(call_text(parts.constructor->path, "", parts.arguments)));
  std::set<std::string> lost;
  for (const auto& [ours, theirs] : {std::pair{&words, &read}, {&read, &words}}) {
    for (const auto& [key, value] : *ours) {
      if (!theirs->contains(key) || theirs->at(key) != value) lost.insert(key);
    }
  }
  return lost;
}

}  // namespace

CallParts::CallParts(const Rule& rule)
    : constructor(rule.is_typed() ? nullptr : constructor_of(rule.dialect)) {
  if (constructor == nullptr)
    throw Unsupported(rule.dialect + " is not built by a call in a Python library");
  auto [inner, around] = taken_apart(rule);
  has_global_norm = inner.has_global_norm();
  has_weight_decay = inner[Setting::weight_decay] != 0;
  RuleWords words = words_in(inner);
  for (const auto& [key, text] : around) {
    if (key == "lazy") throw Unsupported(constructor->path + " has no argument for lazy=true");
    const bool is_a_count = key.ends_with("_steps") || key == "lr_period" || key == "milestones" ||
                            key == "decay_min_rank";
    const std::optional<double> number = python_text::number_in(text);
    const std::string value = number ? python_number(*number, is_a_count) : text;
    if (key == "coupled_decay")
      coupled_decay = value;
    else if (!key.starts_with("clip_"))
      (key == "decay_min_rank" ? mask : schedule)[key] = value;
  }
  if (!coupled_decay.empty() && !mask.empty()) {
    coupled_min_rank = mask.at("decay_min_rank");
    if (!has_weight_decay) mask.clear();
  }
  for (const char* key : {"clip_value", "clip_norm", "clip_global_norm"}) {
    if (around.contains(key))
      clipping.emplace_back(key, python_number(std::stod(around.at(key)), false));
  }
  schedule.insert(words.extract("schedule"));
  schedule.insert(words.extract("horizon"));
  if (!schedule.empty()) schedule["lr"] = python_number(inner[Setting::lr], false);
  require_a_willing_library(*this, words);

  for (const Constructor::Argument& argument : constructor->arguments) {
    if (argument.role != Role::word) continue;
    if (std::string value = python_value(*constructor, argument, words); !value.empty())
      all_arguments[argument.name] = std::move(value);
  }
  // An argument's default may follow another argument, so some are needed at their usual values.
  const RuleWords usual = words_in(defaults_of(find_dialect(rule.dialect)));
  arguments = arguments_to_write(*this, usual, {"lr"});
  std::set<std::string> needed = keys_lost(*this, words);
  needed.insert("lr");
  arguments = arguments_to_write(*this, usual, needed);
  std::vector<std::string> lost;
  for (const std::string& key : keys_lost(*this, words))
    lost.push_back(words.contains(key) ? key + "=" + words.at(key) : "leaving out " + key);
  if (!lost.empty())
    throw Unsupported(constructor->path + " has no argument for " + join(lost, ", "));
}

std::string CallParts::idiom(Idiom kind, const RuleWords& words) const {
  if (auto text = write_idiom(constructor->framework, kind, words)) return std::move(*text);
  std::vector<std::string> keys;
  for (const auto& word : words) {
    if (word.first != "lr") keys.push_back(word.first);
  }
  throw Unsupported("no code is written for " + join(keys, " with ") + " in " + constructor->path);
}

Arguments CallParts::scheduled() const {
  return schedule.empty() ? arguments : with_rate(idiom(Idiom::schedule, schedule));
}

Arguments CallParts::with_rate(const std::string& rate) const {
  Arguments changed = arguments;
  for (auto& [key, value] : changed) {
    if (constructor->argument_called(key)->meaning == "lr") value = rate;
  }
  return changed;
}

std::string call_text(const std::string& callee, const std::string& first,
                      const Arguments& arguments) {
  std::vector<std::string> items;
  if (!first.empty()) items.push_back(first);
  for (const auto& [key, value] : arguments) items.push_back(fmt::format("{}={}", key, value));
  return callee + "(" + join(items, ", ") + ")";
}

std::string folded(const std::string& line, const std::string& indent) {
  constexpr std::size_t width = 96;
  constexpr std::string_view opening = "([{", closing = ")]}";
  std::size_t open = 0, inside = 0;
  for (std::size_t at = 0; (at = line.find_first_of(opening, at)) != std::string::npos;) {
    const std::size_t length =
        python_text::find_outside(line.substr(at + 1), closing[opening.find(line[at])]);
    if (length > inside) std::tie(open, inside) = std::pair(at, length);
    at += length + 2;
  }
  if (indent.size() + line.size() <= width || inside == 0) return indent + line + "\n";
  const auto items = python_text::items_in("(" + line.substr(open + 1, inside) + ")", "()")
                         .value_or(std::vector<std::string>{});
  const bool has_commas = items.size() > 1 || line[open + inside] == ',';
  std::string text = indent + line.substr(0, open + 1) + "\n";
  for (const std::string& item : items)
    text += folded(item + (has_commas ? "," : ""), indent + "    ");
  return text + indent + line.substr(open + 1 + inside) + "\n";
}

}  // namespace truestep::oracle
