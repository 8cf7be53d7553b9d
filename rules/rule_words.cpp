#include "truestep/rules/rule_words.h"

#include <algorithm>
#include <utility>

#include "truestep/rules/error.h"
#include "truestep/rules/python_text.h"
#include "truestep/rules/text.h"

namespace truestep {
namespace {

bool is_blank(char letter) { return trim({&letter, 1}).empty(); }
bool is_break(char letter) { return is_blank(letter) || letter == ',' || letter == ';'; }

/// torch.optim.AdamW and keras.optimizers.Adam are torch.adamw and keras.adam.
std::string dialect_name(std::string_view text) {
  std::vector<std::string> parts = split(lower_case(text), '.');
  if (parts.size() > 2) {
    std::erase(parts, "optim");
    std::erase(parts, "optimizers");
    std::erase(parts, "contrib");
  }
  return join(parts, ".");
}

/// Whether a key and its = come first.
bool begins_a_setting(std::string_view text) {
  const std::string_view key = text.substr(0, text.find_first_of(" \t\r\n=,;"));
  return !key.empty() && trim(text.substr(key.size())).starts_with('=');
}

/// Outside brackets, blanks end a word unless they stand beside its =. So does a comma or a
/// semicolon, unless more of the value follows it.
void add_settings(std::string_view text, std::vector<std::string>& words) {
  int depth = 0;
  bool in_word = false;
  while (!text.empty()) {
    if (depth == 0 && is_break(text[0])) {
      const auto* const next = std::ranges::find_if_not(text, is_break);
      const bool has_comma = !trim({text.begin(), next}).empty();
      text = {next, text.end()};
      const bool goes_on = in_word && !text.empty() && !begins_a_setting(text) &&
                           (has_comma || text[0] == '=' || words.back().ends_with('='));
      if (goes_on && has_comma) words.back() += ',';
      in_word = goes_on;
      continue;
    }
    if (text[0] == '(' || text[0] == '[') ++depth;
    if (text[0] == ')' || text[0] == ']') --depth;
    if (!std::exchange(in_word, true)) words.emplace_back();
    words.back() += text[0];
    text.remove_prefix(1);
  }
  if (depth != 0) throw InputError("unbalanced brackets in the rule, in " + quote(words.back()));
}

/// More words may follow the call.
std::string without_the_calls_brackets(std::string_view text) {
  std::string plain(text);
  int depth = 0;
  for (char& letter : plain) {
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    if (depth > 0) continue;
    if (plain.starts_with('(')) plain.front() = letter = ' ';
    break;
  }
  return plain;
}

}  // namespace

std::vector<std::string> rule_words(std::string_view text) {
  std::string plain = plain_punctuation(text);
  std::erase_if(plain, [](char letter) { return letter == '"' || letter == '\''; });
  std::string_view rest = trim(plain);
  if (rest.empty()) throw InputError("the rule is empty; write one like 'torch.adamw lr=1e-3'");
  const std::string_view name = rest.substr(0, rest.find_first_of(" \t\r\n,;:("));
  rest = trim(rest.substr(name.size()));
  if (rest.starts_with(':')) rest.remove_prefix(1);
  std::vector<std::string> words{dialect_name(name)};
  add_settings(without_the_calls_brackets(rest), words);
  for (std::string& word : words) {  // 1_000
    const std::size_t value = word.find('=') + 1;
    word.replace(value, word.size(), python_text::bare(word.substr(value)));
  }
  return words;
}

}  // namespace truestep
