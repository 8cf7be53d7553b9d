// The names that a formula declares, and the settings and slots that they stand for.

#include <algorithm>
#include <set>

#include "truestep/rules/formula/formula.h"
#include "truestep/rules/text.h"

namespace truestep::formula {
namespace {

using Names = std::set<std::string, std::less<>>;

const Names kTaken{"x", "g", "t", "inf", "and", "or", "not"};
// A rule string has these keys, and a trace or a reply these arrays.
const Names kProfileKeys{"compute",           "scalars",       "state",       "rounding",
                         "state_rounding",    "master",        "kahan",       "approximate",
                         "narrow_product",    "sum_depth",     "codec",       "encoder",
                         "block_size",        "min_8bit_size", "signed_book", "iteration",
                         "iteration_rounding"};
const Names kArrayNames{"param", "grad",    "step",   "lr",          "settings",    "allowed",
                        "name",  "tensors", "damage", "unsupported", "capabilities"};

/// A name that the axes have keeps their enumerator. Others take the spare ones in order.
template <class Enum, std::size_t Size, class Uses>
Enum enumerator_for(const std::string& name, const std::array<Enum, Size>& all, std::size_t named,
                    const Uses& uses) {
  for (const Enum one : std::span(all).first(named)) {
    if (truestep::to_string(one) == name) return one;
  }
  return *std::find_if(all.begin() + named, all.end(),
                       [&](Enum one) { return uses[one].name.empty(); });
}

class Declarations {
 public:
  explicit Declarations(Formula& formula) : formula_(formula), syntax_(formula.syntax) {}

  void check() {
    limit(syntax_.settings, kOwnSettings, "settings");
    limit(syntax_.options, kOwnSettings, "options");
    limit(syntax_.state, kOwnSlots, "arrays of state");
    for (const auto& setting : syntax_.settings) add_setting(setting);
    for (const auto& option : syntax_.options)
      claim_name(option.name, option.place, kProfileKeys, "a rule string");
    for (const Statement& state : syntax_.state) {
      claim_name(state.name, state.place, kArrayNames, "a trace");
      if (state.name.starts_with("new_"))
        throw error_at(state.place,
                       "a trace has new_ for the state after a step; choose another name");
      formula_.state[enumerator_for(state.name, kSlots, kNamedSlots, formula_.state)].name =
          state.name;
    }
    for (const auto& kind : syntax_.kinds) {
      if (!formula_.setting_named(kind.name))
        throw error_at(kind.place, quote(kind.name) + " is not among the settings");
    }
    for (const auto& alias : syntax_.aliases) check_alias(alias);
  }

 private:
  template <class Item>
  static void limit(const std::vector<Item>& list, std::size_t most, const std::string& what) {
    if (list.size() > most)
      throw error_at(list[most].place,
                     "a formula may have " + std::to_string(most) + " " + what + " at most");
  }

  void claim_name(const std::string& name, Place place, const Names& reserved,
                  const std::string& where) {
    if (kTaken.contains(name))
      throw error_at(place, quote(name) + " is part of the language; choose another name");
    if (reserved.contains(name))
      throw error_at(place,
                     quote(name) + " means something else in " + where + "; choose another name");
    if (!declared_.insert(name).second) throw error_at(place, quote(name) + " is declared twice");
  }

  void add_setting(const Declared<std::optional<Number>>& setting) {
    claim_name(setting.name, setting.place, kProfileKeys, "a rule string");
    if (!setting.value && setting.name != "lr")
      throw error_at(setting.place,
                     setting.name + " needs a default, as in " + setting.name + "=0.9");
    formula_.settings[enumerator_for(setting.name, kSettings, kNamedSettings, formula_.settings)] =
        {setting.name, Kind::rate, setting.value};
  }

  void require_words(const Declared<std::vector<std::string>>& alias,
                     const std::vector<std::string>& words) const {
    const auto is_off = [&](const std::string& word) {
      return std::ranges::any_of(syntax_.options,
                                 [&](const auto& one) { return one.name == word && !one.value; });
    };
    const auto fits = [&](const std::string& word) {
      return is_off(word) || !declared_.contains(word);
    };
    if (alias.value.size() == 1 && is_off(words.back()) && !declared_.contains(words.front()) &&
        std::ranges::all_of(words, fits))
      return;
    throw error_at(alias.place,
                   "words begin with the default, and end with options that are false, as in "
                   "`alias mode=standard|nesterov`");
  }

  void check_alias(const Declared<std::vector<std::string>>& alias) {
    const bool is_state = alias.value.size() == 1 && formula_.slot_named(alias.value[0]);
    for (const std::string& target : alias.value) {
      if (target.find('|') != std::string::npos) {
        require_words(alias, split(target, '|'));
        continue;
      }
      const std::string last = target.substr(target.find_first_of("-.") + 1);
      if ((target == "-" + last && formula_.setting_named(last)) ||
          (target == "state." + last && formula_.slot_named(last)))
        continue;
      if (!declared_.contains(target) || (!is_state && formula_.slot_named(target)))
        throw error_at(alias.place,
                       "an alias stands for settings, an option or one state, and " +
                           quote(target) +
                           " is none here; the other name comes first, as in `alias exp_avg=m`");
    }
    if ((is_state && (formula_.slot_named(alias.name) || kArrayNames.contains(alias.name))) ||
        !aliases_.insert((is_state ? "state " : "") + alias.name).second)
      throw error_at(alias.place, quote(alias.name) + " has a meaning already");
  }

  Formula& formula_;
  const Syntax& syntax_;
  Names declared_, aliases_;
};

}  // namespace

bool is_part_of_the_language(std::string_view name) { return kTaken.contains(name); }

void check_declarations(Formula& formula) { Declarations(formula).check(); }

}  // namespace truestep::formula
