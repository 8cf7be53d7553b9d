#include "truestep/rules/rule_keys.h"

#include <algorithm>

#include "truestep/rules/formula/formula.h"
#include "truestep/rules/surroundings.h"

namespace truestep {
namespace {

std::string spell_axis(const std::string& key) {
  for (const Axis& axis : all_axes()) {
    if (!axis.alias.empty() && key == "axis." + std::string(axis.alias)) {
      return "axis." + std::string(axis.name);
    }
  }
  return key;
}

bool share_a_pair_of_letters(std::string_view a, std::string_view b) {
  for (std::size_t k = 0; k + 1 < a.size(); ++k) {
    if (b.find(a.substr(k, 2)) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace

Keys::Keys(const Rule& rule, std::span<const std::string> words)
    : name_(printable(rule.dialect)), dialect_(dialect_of(rule)) {
  for (const std::string& word : words) add(word);
}

void Keys::assume(std::string_view words) {
  for (const Assignment& entry : entries(words)) {
    if (!given_.contains(entry.key) && !given_.contains(entry.key.substr(0, entry.key.find('.'))))
      add(entry.key + "=" + entry.value);
  }
}

void Keys::take_format(const std::string& key, std::optional<Format>& target) {
  take(key, [&](auto text) {
    if (lower_case(text) != "none") target = parse_format(text);
  });
}

void Keys::reject_the_rest() const {
  if (given_.empty()) return;
  const std::string& key = given_.begin()->first;
  throw InputError(name_ + " has no setting " + quote(key) + "; " + advice(key));
}

void Keys::add(const std::string& word) {
  const auto equals = word.find('=');
  if (equals == 0 || equals == std::string::npos || equals + 1 == word.size()) {
    throw InputError(quote(word) + " in the rule is not of the form key=value");
  }
  std::string key = word.substr(0, equals);
  if (!dialect_.alias_target(key) && !dialect_.takes(key)) key = lower_case(key);
  std::ranges::replace(key, '-', '_');
  const std::string value = word.substr(equals + 1);

  const bool names_a_pair = value.find(',') != std::string::npos;
  const auto target = dialect_.alias_target(key);
  const bool is_alias = target && (names_a_pair || !dialect_.takes(key));
  auto keys = is_alias ? split(*target, ',') : std::vector{key};
  auto parts = keys.size() == 1 ? std::vector{value} : rule_values::list(value);
  try {
    if (is_alias) rule_values::resolve_alias(keys[0], parts[0]);
    if (is_alias && keys[0].find('|') != std::string::npos) resolve_word(keys[0], parts[0]);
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

// A word that names no option leaves them all off.
void Keys::resolve_word(std::string& key, std::string& value) const {
  const std::vector<std::string> words = split(key, '|');
  const std::vector<std::string_view> views(words.begin(), words.end());
  const std::string& word = words[rule_values::choice(value, views)];
  key = dialect_.takes(word) ? word : words.back();
  value = dialect_.takes(word) ? "true" : "false";
}

std::string Keys::advice(const std::string& key) const {
  if (key == "loss_scale_factor" || key == "gradient_accumulation_steps")
    return "record the gradient as it is after scaling and accumulation";
  if (dialect_.typed != nullptr && dialect_.typed->origin != formula::Origin::named &&
      (key.starts_with("axis.") || key == "schedule" || key == "set" || is_a_surrounding(key)))
    return "that is for named rules, and a formula says it in its lines";
  if (dialect_.typed != nullptr && (key.starts_with("axis.") || key == "schedule" || key == "set"))
    return "that is for rules on the axes; start your own from `truestep rules " + name_ +
           " --formula`";
  if (key == "mask" || key == "weight_decay_mask")
    return "decay_min_rank=2 leaves vectors undecayed, and a trace can give each tensor its own "
           "settings/weight_decay";
  if (key == "boundaries" || key == "step_size")
    return "a schedule that falls in steps is lr_factor=0.1 with milestones=300,600, or with "
           "lr_period=300 staircase=true. Those count optimizer steps, and not epochs";
  std::vector<std::string> keys = known_;
  if (dialect_.typed == nullptr || dialect_.typed->origin == formula::Origin::named)
    std::ranges::copy(surrounding_keys(), std::back_inserter(keys));
  std::string guess = nearest(key, keys);
  if (!share_a_pair_of_letters(key, guess)) guess.clear();
  for (const Dialect& other : axes_dialects()) {  // another library's word for one of ours
    const std::string meant = other.canonical(key);
    if (!dialect_.takes(split(meant, ',')[0])) continue;
    guess = join(split(meant, ','), " and ");
    break;
  }
  std::vector<std::string> own;
  for (const Assignment& entry : entries(dialect_.defaults)) own.push_back(entry.key);
  return (guess.empty() ? "it" : "did you mean " + guess + "? It") + " takes " + join(own, ", ");
}

}  // namespace truestep
