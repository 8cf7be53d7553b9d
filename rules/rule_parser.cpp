#include <algorithm>

#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/given_settings.h"
#include "truestep/rules/library.h"
#include "truestep/rules/library_arguments.h"
#include "truestep/rules/pasted_call.h"
#include "truestep/rules/rule_keys.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/rule_values.h"
#include "truestep/rules/rule_words.h"
#include "truestep/rules/spellings.h"
#include "truestep/rules/state.h"
#include "truestep/rules/surroundings.h"
#include "truestep/rules/text.h"

namespace truestep {
namespace {

namespace values = rule_values;

/// If not null, it gains the name of each setting that is given a value.
using Noted = std::set<std::string>*;

void read_axes(Keys& keys, const Dialect& dialect, Rule& rule) {
  for (const Assignment& entry : entries(dialect.defaults)) {
    if (entry.value != "true" && entry.value != "false") continue;
    bool& on = rule.options[entry.key] = entry.value == "true";
    keys.take(entry.key, [&](auto text) { on = values::boolean(text); });
  }
  if (rule.formula) return;
  rule.axes = dialect_axes(rule);
  for (const Axis& axis : axes_of(rule.axes)) {
    keys.take("axis." + std::string(axis.name),
              [&](auto text) { axis.set(rule.axes, values::axis_value(text, axis)); });
  }
}

void read_settings(Keys& keys, const Dialect& dialect, Rule& rule, Noted given) {
  if (!rule.formula) rule.settings = generic_settings();
  // A formula without an lr is runnable all the same.
  rule.settings[Setting::lr] =
      uses(rule, Setting::lr) ? generic_settings()[Setting::lr] : Number::binary(1);
  for (const Setting setting : kSettings) {
    const std::string key = rule.name_of(setting);
    if (key.empty()) continue;
    Number& number = rule.settings[setting];
    for (const Assignment& entry : entries(dialect.defaults)) {
      if (entry.key == key && !entry.value.empty()) number = Number::decimal(entry.value);
    }
    if (!accepts(rule, setting)) continue;
    const bool optional =
        setting == Setting::momentum || setting == Setting::weight_decay ||
        setting == Setting::clip_threshold ||
        (rule.formula && !rule.is_typed() && setting != Setting::lr &&
         rule.kind_of(setting) != Kind::weight) ||
        (rule.axes.factored && (setting == Setting::beta1 || setting == Setting::eps));
    keys.take(key, [&](const std::string& text) {
      number = Number::decimal(optional && lower_case(text) == "none" ? "0" : text);
      validate(rule, setting, number);
      if (given != nullptr) given->insert(key);
    });
  }
}

void read_extras(Keys& keys, const Dialect& dialect, Rule& rule) {
  if (dialect.source() == "torch" ||
      rule.formula) {  // these choose a code path; the rule stays the same
    for (const char* key : {"foreach", "fused", "capturable", "differentiable"}) {
      keys.take(key, [](auto text) {
        if (lower_case(text) != "none") values::boolean(text);
      });
    }
  }
  if (rule.axes.factored || rule.formula) return;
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

void read_codec(Keys& keys, Profile& profile) {
  bool is_named = false;
  keys.take("codec", [&](auto text) {
    is_named = true;
    if (lower_case(text) != "none")
      profile.codec.emplace(static_cast<CodecKind>(values::choice(text, spellings::kCodec)));
  });
  Codec unused(CodecKind::bitsandbytes);
  Codec& codec = profile.codec ? *profile.codec : unused;
  const auto take = [&](const char* key, const auto& read) {
    keys.take(key, [&](const std::string& text) {
      if (!is_named) throw InputError("this is about quantised state, and needs codec=...");
      if (lower_case(text) != "none") read(text);
    });
  };
  take("encoder", [&](auto text) {
    codec.encoder = static_cast<Encoder>(values::choice(text, spellings::kEncoder));
    if (codec.encoder == Encoder::grid && codec.kind == CodecKind::torchao_fp8)
      throw InputError("the grid is for books from -1 to 1");
  });
  take("block_size", [&](auto text) {
    codec.block_size = values::positive_integer(text);
    if (Codec::kLargestBlock % codec.block_size != 0)
      throw InputError("a block's size must be a power of two, up to 4096");
  });
  take("min_8bit_size",
       [&](auto text) { codec.min_size = text == "0" ? 0 : values::positive_integer(text); });
  take("signed_book", [&](auto text) { codec.signed_book = values::boolean(text); });
}

void read_iteration(Keys& keys, Profile& profile) {
  keys.take_format("iteration", profile.iteration);
  if (profile.iteration == Format::float16)
    throw InputError("an iteration can be declared in float64, float32 or bfloat16");
  keys.take("iteration_rounding", [&](auto text) {
    if (lower_case(text) == "none") return;
    profile.iteration_rounding =
        static_cast<IterationRounding>(values::choice(text, spellings::kIterationRounding));
  });
}

void read_profile(Keys& keys, Rule& rule) {
  Profile& profile = rule.profile;
  keys.take_format("compute", profile.compute);
  keys.take_format("scalars", profile.scalars);
  std::optional<Format> state;
  keys.take_format("state", state);
  for (const Slot slot : kSlots) {
    profile.state[slot] = state;
    if (!rule.name_of(slot).empty())
      keys.take_format("state." + rule.name_of(slot), profile.state[slot]);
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
  read_codec(keys, profile);
  if (const std::optional<Slot> counts = profile.codec ? counting_array(rule) : std::nullopt)
    throw InputError("the state " + rule.name_of(*counts) +
                     " counts in whole numbers, so the formula cannot have a codec");
  if (rule.orthogonalises()) read_iteration(keys, profile);
}

Rule with_words(Rule rule, std::span<const std::string> words, Noted given = nullptr) {
  const Dialect& dialect = dialect_of(rule);
  Keys keys(rule, words);
  keys.assume(dialect.profile);
  read_axes(keys, dialect, rule);
  read_settings(keys, dialect, rule, given);
  read_extras(keys, dialect, rule);
  read_profile(keys, rule);
  keys.reject_the_rest();
  return rule;
}

Rule named_rule(std::string_view text, Noted given = nullptr) {
  std::vector<std::string> words = rule_words(text);
  resolve_library_arguments(words);
  const Dialect& dialect = find_dialect(words[0]);
  words.erase(words.begin());
  const Surroundings around = take_surroundings(words, dialect);
  Rule rule{.dialect = std::string(dialect.name), .formula = library_formula(dialect.name)};
  for (const auto& setting : around.settings) {
    if (given != nullptr) given->insert(setting.first);
  }
  return surrounded(with_words(std::move(rule), words, given), around);
}

Rule typed_rule(std::shared_ptr<const formula::Formula> typed, std::string_view settings,
                Noted given) {
  const std::vector<std::string> words = rule_words("formula " + std::string(settings));
  Rule rule{.dialect = typed->name};
  rule.formula = std::move(typed);
  return with_words(std::move(rule), std::span(words).subspan(1), given);
}

constexpr std::string_view kNameless = "formula";

Rule rule_in_braces(std::string_view name, std::string_view text, std::string_view settings,
                    Noted given = nullptr) {
  if (!name.empty() && name != kNameless && !lower_case(name).ends_with(".rule"))
    throw InputError(quote(name) +
                     " stands before a formula's braces, where only a name like mine.rule can");
  if (name.empty()) name = kNameless;
  // `watch` reads one formula again at every step, and programs are remembered by formula.
  thread_local std::shared_ptr<const formula::Formula> latest;
  if (!latest || latest->name != name || latest->text != text)
    latest = std::make_shared<const formula::Formula>(std::string(name), text);
  return typed_rule(latest, settings, given);
}

/// The length of the path that the text begins with, or 0.
std::size_t path_length(std::string_view text) {
  constexpr std::string_view ending = ".rule";
  const std::string lower = lower_case(text);
  for (std::size_t at = lower.find(ending); at != std::string::npos;
       at = lower.find(ending, at + 1)) {
    const std::size_t end = at + ending.size();
    if (end == text.size() ||
        std::string_view(" \t\r\n,;:(").find(text[end]) != std::string_view::npos)
      return end;
  }
  return 0;
}

/// Braces in a path, as in {a}/mine.rule, hold no formula.
std::optional<Rule> rule_with_its_text(std::string_view text, Noted given = nullptr) {
  const std::size_t open = text.find('{'), close = text.rfind('}');
  if (close == std::string_view::npos || open > close || path_length(text.substr(close)) > 0)
    return std::nullopt;
  return rule_in_braces(trim(text.substr(0, open)), text.substr(open + 1, close - open - 1),
                        text.substr(close + 1), given);
}

std::optional<Rule> pasted_rule(std::string_view text, Noted given = nullptr) {
  if (path_length(text) > 0 || text.starts_with("x = ")) return std::nullopt;
  const std::optional<std::string> words = rule_in_a_call(text);
  return words ? std::optional(named_rule(*words, given)) : std::nullopt;
}

Rule any_rule(std::string_view text, Noted given) {
  text = trim(text);
  if (std::optional<Rule> rule = pasted_rule(text, given)) return std::move(*rule);
  if (std::optional<Rule> rule = rule_with_its_text(text, given)) return std::move(*rule);
  const std::size_t path = path_length(text);
  if (path == 0 &&
      (text.starts_with("settings ") || text.starts_with("state ") || text.starts_with("x = ")))
    throw InputError(
        "this is a formula's text: save it in a .rule file, put it in braces, or give it to "
        "truestep.formula");
  if (path == 0) return named_rule(text, given);
  return typed_rule(formula::read_file(std::string(text.substr(0, path))), text.substr(path),
                    given);
}

}  // namespace

bool adds_a_profile(const Rule& rule) {
  const Rule bare = with_words({.dialect = rule.dialect, .formula = rule.formula}, {});
  return rule.profile.codec || rule.profile != bare.profile;
}

Rule parse_rule(std::string_view text) { return any_rule(text, nullptr); }

std::set<std::string> settings_given_in(std::string_view rule) {
  std::set<std::string> given;
  any_rule(rule, &given);
  return given;
}

Rule parse_carried_rule(std::string_view text, std::optional<std::string_view> formula) {
  text = trim(text);
  if (std::optional<Rule> rule = pasted_rule(text)) return std::move(*rule);
  if (std::optional<Rule> rule = rule_with_its_text(text)) return std::move(*rule);
  const bool is_nameless = text.substr(0, text.find(' ')) == kNameless;
  const std::size_t name = is_nameless ? kNameless.size() : path_length(text);
  if (name == 0) return named_rule(text);
  if (formula) return rule_in_braces(text.substr(0, name), *formula, text.substr(name));
  throw InputError("it names the formula " + quote(text.substr(0, name)) +
                   " without its text; give the rule yourself");
}

}  // namespace truestep
