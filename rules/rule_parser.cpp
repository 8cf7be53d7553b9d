#include <algorithm>
#include <map>

#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/rule_values.h"
#include "truestep/rules/rule_words.h"
#include "truestep/rules/spellings.h"
#include "truestep/rules/text.h"

namespace truestep {
namespace {

namespace values = rule_values;

/// The words after the name, under their canonical keys. Each is taken out as it is understood.
class Keys {
 public:
  Keys(const Dialect& dialect, std::span<const std::string> words) : dialect_(dialect) {
    for (const std::string& word : words) add(word);
  }

  /// Calls `read` with the key's value, if it was given.
  template <class Read>
  void take(const std::string& key, const Read& read) {
    known_.push_back(key);
    const auto node = given_.extract(key);
    if (node.empty()) return;
    try {
      read(node.mapped().value);
    } catch (const InputError& error) {
      throw InputError("in " + quote(node.mapped().word) + ": " + error.what());
    }
  }

  template <class Enum, std::size_t Size>
  void take_choice(const std::string& key, Enum& target, const spellings::Words<Size>& words) {
    take(key, [&](auto text) { target = static_cast<Enum>(values::choice(text, words)); });
  }

  void take_format(const std::string& key, std::optional<Format>& target) {
    take(key, [&](auto text) {
      if (lower_case(text) != "none") target = parse_format(text);
    });
  }

  void reject_the_rest() const {
    if (given_.empty()) return;
    const std::string& key = given_.begin()->first;
    throw InputError(std::string(dialect_.name) + " has no setting " + quote(key) + "; " +
                     advice(key));
  }

 private:
  struct Given {
    std::string word;
    std::string value;
  };

  void add(const std::string& word) {
    const auto equals = word.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == word.size()) {
      throw InputError(quote(word) + " in the rule is not of the form key=value");
    }
    std::string key = word.substr(0, equals);
    if (!dialect_.alias_target(key)) key = lower_case(key);
    std::ranges::replace(key, '-', '_');
    const std::string value = word.substr(equals + 1);

    const bool names_a_pair = value.find(',') != std::string::npos;
    const auto target = dialect_.alias_target(key);
    const bool is_alias = target && (names_a_pair || !dialect_.takes(key));
    auto keys = is_alias ? split(*target, ',') : std::vector{key};
    auto parts = keys.size() == 1 ? std::vector{value} : values::list(value);
    try {
      if (is_alias) values::resolve_alias(keys[0], parts[0]);
    } catch (const InputError& error) {
      throw InputError("in " + quote(word) + ": " + error.what());
    }
    if (parts.size() != keys.size()) {
      throw InputError(quote(word) + " needs one value for each of " + join(keys, ", "));
    }
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const auto [entry, added] = given_.insert({spell_axis(keys[i]), {word, parts[i]}});
      if (added) continue;
      throw InputError(quote(entry->second.word) + " and " + quote(word) + " set the same thing");
    }
  }

  static std::string spell_axis(const std::string& key) {
    for (const Axis& axis : all_axes()) {
      if (!axis.alias.empty() && key == "axis." + std::string(axis.alias)) {
        return "axis." + std::string(axis.name);
      }
    }
    return key;
  }

  [[nodiscard]] std::string advice(const std::string& key) const {
    if (key == "clipnorm" || key == "clipvalue" || key == "global_clipnorm" ||
        key == "loss_scale_factor" || key == "gradient_accumulation_steps") {
      return "record the gradient as it is after clipping, scaling and accumulation";
    }
    if (key == "mask") return "give the masked tensors their own settings/weight_decay";
    std::string guess = nearest(key, known_);
    for (const Dialect& other : all_dialects()) {  // another library's word for one of ours
      const std::string meant = other.canonical(key);
      if (!dialect_.takes(split(meant, ',')[0])) continue;
      guess = join(split(meant, ','), " and ");
      break;
    }
    std::vector<std::string> own;
    for (const Assignment& entry : entries(dialect_.defaults)) own.push_back(entry.key);
    return "did you mean " + guess + "? It takes " + join(own, ", ");
  }

  const Dialect& dialect_;
  std::map<std::string, Given> given_;
  std::vector<std::string> known_;
};

void read_axes(Keys& keys, const Dialect& dialect, Rule& rule) {
  for (const Assignment& entry : entries(dialect.defaults)) {
    if (entry.value != "true" && entry.value != "false") continue;
    bool& on = rule.options[entry.key] = entry.value == "true";
    keys.take(entry.key, [&](auto text) { on = values::boolean(text); });
  }
  rule.axes = dialect_axes(rule);
  for (const Axis& axis : axes_of(rule.axes)) {
    keys.take("axis." + std::string(axis.name),
              [&](auto text) { axis.set(rule.axes, values::axis_value(text, axis)); });
  }
}

void read_settings(Keys& keys, const Dialect& dialect, Rule& rule) {
  rule.settings = generic_settings();
  for (const Setting setting : kSettings) {
    const std::string key = to_string(setting);
    Number& number = rule.settings[setting];
    for (const Assignment& entry : entries(dialect.defaults)) {
      if (entry.key == key && !entry.value.empty()) number = Number::decimal(entry.value);
    }
    if (!accepts(rule, setting)) continue;
    const bool optional =
        setting == Setting::momentum || setting == Setting::weight_decay ||
        setting == Setting::clip_threshold ||
        (rule.axes.factored && (setting == Setting::beta1 || setting == Setting::eps));
    keys.take(key, [&](const std::string& text) {
      number = Number::decimal(optional && lower_case(text) == "none" ? "0" : text);
      validate(setting, number);
    });
  }
}

void read_extras(Keys& keys, const Dialect& dialect, Rule& rule) {
  if (dialect.source() == "torch") {  // these choose a code path; the rule stays the same
    for (const char* key : {"foreach", "fused", "capturable", "differentiable"}) {
      keys.take(key, [](auto text) {
        if (lower_case(text) != "none") values::boolean(text);
      });
    }
  }
  if (rule.axes.factored) return;
  keys.take_choice("schedule", rule.schedule, spellings::kSchedule);
  if (rule.schedule == Schedule::fixed_horizon) {
    keys.take("horizon", [&](auto text) { rule.horizon = values::positive_integer(text); });
  }
  if (uses(rule.axes, Setting::beta1)) {
    keys.take_choice("beta1_schedule", rule.beta1_schedule, spellings::kSchedule);
    if (rule.beta1_schedule == Schedule::fixed_horizon) {
      throw InputError("beta1_schedule must be constant, inverse-sqrt or inverse");
    }
  }
  keys.take("set", [&](auto text) { rule.set = values::constraint(text); });
  if (rule.axes.accumulator == Accumulator::norm) {
    keys.take_choice("norm_scope", rule.norm_scope, spellings::kNormScope);
  }
}

void read_profile(Keys& keys, Profile& profile) {
  keys.take_format("compute", profile.compute);
  keys.take_format("scalars", profile.scalars);
  std::optional<Format> state;
  keys.take_format("state", state);
  for (const Slot slot : kSlots) {
    profile.state[slot] = state;
    keys.take_format("state." + to_string(slot), profile.state[slot]);
  }
  const auto rounding_in = [](auto text) {
    return static_cast<Rounding>(values::choice(text, spellings::kRounding));
  };
  keys.take("rounding", [&](auto text) { profile.rounding = rounding_in(text); });
  keys.take("state_rounding", [&](auto text) { profile.state_rounding = rounding_in(text); });
  keys.take_format("master", profile.master);
  keys.take("kahan", [&](auto text) { profile.kahan = values::boolean(text); });
  if (profile.master && profile.kahan)
    throw InputError("declare master=... or kahan=true, not both");
  keys.take("approximate",
            [&](auto text) { profile.approximate = values::positive_integer(text); });

  keys.take("narrow_product", [&](auto text) { profile.narrow_product = values::boolean(text); });
  keys.take("sum_depth", [&](auto text) { profile.sum_depth = values::positive_integer(text); });
}

}  // namespace

Rule parse_rule(std::string_view text) {
  const std::vector<std::string> words = rule_words(text);
  const Dialect& dialect = find_dialect(words[0]);
  Keys keys(dialect, std::span(words).subspan(1));
  Rule rule;
  rule.dialect = dialect.name;
  read_axes(keys, dialect, rule);
  read_settings(keys, dialect, rule);
  read_extras(keys, dialect, rule);
  read_profile(keys, rule.profile);
  keys.reject_the_rest();
  return rule;
}

}  // namespace truestep
