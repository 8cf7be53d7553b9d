#include <algorithm>

#include "truestep/rules/dialects.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/spellings.h"
#include "truestep/rules/text.h"

namespace truestep {
namespace {

class Words {
 public:
  explicit Words(std::string name) : text_(std::move(name)) {}

  void add(std::string_view key, std::string_view value) {
    text_.append(" ").append(key).append("=").append(value);
  }
  void add_format(std::string_view key, std::optional<Format> format) {
    if (format) add(key, info(*format).name);
  }
  /// The first enumerator is the default, and is left out.
  template <class Enum, std::size_t Size>
  void add_choice(std::string_view key, Enum value, const spellings::Words<Size>& words) {
    if (value != Enum{}) add(key, words[static_cast<std::size_t>(value)]);
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

std::string words_of_profile(const Rule& rule) {
  Words words("");
  const Profile& profile = rule.profile;
  words.add_format("compute", profile.compute);
  words.add_format("scalars", profile.scalars);
  std::vector<Slot> slots;
  std::ranges::copy_if(kSlots, std::back_inserter(slots),
                       [&](Slot slot) { return !rule.name_of(slot).empty(); });
  const auto is_like_the_first = [&](Slot slot) {
    return profile.state[slot] == profile.state[slots[0]];
  };
  if (!slots.empty() && std::ranges::all_of(slots, is_like_the_first)) {
    words.add_format("state", profile.state[slots[0]]);
  } else {
    for (const Slot slot : slots)
      words.add_format("state." + rule.name_of(slot), profile.state[slot]);
  }
  for (const auto& [key, rounding] :
       {std::pair{"rounding", profile.rounding}, {"state_rounding", profile.state_rounding}}) {
    if (rounding) words.add(key, spellings::kRounding[static_cast<std::size_t>(*rounding)]);
  }
  words.add_format("master", profile.master);
  if (profile.kahan) words.add("kahan", "true");
  if (profile.approximate != 0) words.add("approximate", std::to_string(profile.approximate));
  if (profile.narrow_product)
    words.add("narrow_product", *profile.narrow_product ? "true" : "false");
  if (profile.sum_depth != 0) words.add("sum_depth", std::to_string(profile.sum_depth));
  if (profile.codec) words = Words(words.text() + words_of(*profile.codec));
  words.add_format("iteration", profile.iteration);
  if (const auto rounding = profile.iteration_rounding)
    words.add("iteration_rounding",
              spellings::kIterationRounding[static_cast<std::size_t>(*rounding)]);
  // What the dialect has, and the rule has not, would come back when this is read.
  for (const Assignment& own : entries(dialect_of(rule).profile)) {
    const bool may_be_none = own.key == "compute" || own.key == "scalars" || own.key == "codec" ||
                             own.key == "signed_book" || own.key.starts_with("iteration");
    if (may_be_none && words.text().find(" " + own.key + "=") == std::string::npos)
      words.add(own.key, "none");
  }
  return words.text();
}

}  // namespace

std::string words_of(const Codec& codec) {
  Words words("");
  const Codec usual(codec.kind);
  words.add("codec", spellings::kCodec[static_cast<std::size_t>(codec.kind)]);
  if (codec.encoder != usual.encoder)
    words.add("encoder", spellings::kEncoder[static_cast<std::size_t>(codec.encoder)]);
  if (codec.block_size != usual.block_size)
    words.add("block_size", std::to_string(codec.block_size));
  if (codec.min_size != usual.min_size) words.add("min_8bit_size", std::to_string(codec.min_size));
  if (codec.signed_book) words.add("signed_book", "true");
  return words.text();
}

std::string to_string(const Constraint& set) {
  std::string name(spellings::kSet[static_cast<std::size_t>(set.kind)]);
  if (set.numbers.empty()) return name;
  std::vector<std::string> numbers;
  for (const Number& number : set.numbers) numbers.push_back(number.text());
  return name + "(" + join(numbers, ",") + ")";
}

std::string to_string(const Rule& rule) {
  return rule.is_typed() && rule.formula->origin == formula::Origin::text
             ? to_self_contained_string(rule)
             : to_short_string(rule);
}

std::string to_self_contained_string(const Rule& rule) {
  std::string text = to_short_string(rule);
  return rule.is_typed() ? text.insert(rule.dialect.size(), "{" + rule.formula->text + "}") : text;
}

std::string to_short_string(const Rule& rule) {
  const Dialect& dialect = dialect_of(rule);
  Words words(rule.dialect);
  for (const Setting setting : kSettings) {
    if (!accepts(rule, setting) || (setting == Setting::lr && !rule.has_lr())) continue;
    const bool idle = rule[setting] == 0 && generic_settings()[setting].value() == 0;
    if (dialect.takes(rule.name_of(setting)) || !idle) {
      words.add(rule.name_of(setting), rule.settings[setting].text());
    }
  }
  return words.text() + words_of_choices(rule) + words_of_profile(rule);
}

std::string words_of_choices(const Rule& rule) {
  const Dialect& dialect = dialect_of(rule);
  Words words(rule.formula ? rule.formula->built_in : "");
  for (const Assignment& entry : entries(dialect.defaults)) {
    const auto option = rule.options.find(entry.key);
    if (option == rule.options.end()) continue;
    const std::string_view value = option->second ? "true" : "false";
    if (value != entry.value) words.add(entry.key, value);
  }
  const Axes unchanged = dialect_axes(rule);
  for (const Axis& axis : axes_of(rule.axes)) {
    if (axis.get(rule.axes) == axis.get(unchanged)) continue;
    words.add("axis." + std::string(axis.name), axis.value_in(rule.axes).name);
  }
  words.add_choice("schedule", rule.schedule, spellings::kSchedule);
  if (rule.horizon != 0) words.add("horizon", std::to_string(rule.horizon));
  words.add_choice("beta1_schedule", rule.beta1_schedule, spellings::kSchedule);
  if (rule.set.kind != SetKind::everything) words.add("set", to_string(rule.set));
  words.add_choice("norm_scope", rule.norm_scope, spellings::kNormScope);
  return words.text();
}

}  // namespace truestep
