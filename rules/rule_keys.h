#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_values.h"
#include "truestep/rules/spellings.h"
#include "truestep/rules/text.h"

namespace truestep {

/// The words after a rule's name, under their canonical keys. Each is taken out as it is
/// understood.
class Keys {
 public:
  Keys(const Rule& rule, std::span<const std::string> words);

  /// Adds each of these words whose key was not given, by itself or as the `state` of `state.m`.
  void assume(std::string_view words);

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
    take(key, [&](auto text) { target = static_cast<Enum>(rule_values::choice(text, words)); });
  }

  void take_format(const std::string& key, std::optional<Format>& target);

  /// Throws InputError, with advice, if any word is left.
  void reject_the_rest() const;

 private:
  struct Given {
    std::string word;
    std::string value;
  };

  void add(const std::string& word);
  void resolve_word(std::string& key, std::string& value) const;
  [[nodiscard]] std::string advice(const std::string& key) const;

  std::string name_;
  const Dialect& dialect_;
  std::map<std::string, Given> given_;
  std::vector<std::string> known_;
};

}  // namespace truestep
