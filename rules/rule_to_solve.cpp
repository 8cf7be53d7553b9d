#include "truestep/rules/rule_to_solve.h"

#include <algorithm>

#include "truestep/rules/error.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/rule_values.h"
#include "truestep/rules/rule_words.h"
#include "truestep/rules/text.h"

namespace truestep {
namespace {

Rule diagonal_adagrad_like(std::string_view text) {
  std::vector<std::string> words = rule_words(text);
  words[0] = "paper.adagrad";
  for (const std::string& word : std::span(words).subspan(1)) {
    std::string key = lower_case(word.substr(0, word.find('=')));
    std::ranges::replace(key, '-', '_');
    if (key == "lr" || key == "initial_accumulator" || key == "schedule" || key == "horizon" ||
        key == "set")
      continue;
    throw InputError(std::string(kFullAdaGrad) + " has no setting " + quote(key) +
                     "; it takes lr, initial_accumulator, schedule, horizon and set");
  }
  return parse_rule(join(words, " "));
}

/// Where the word set=... begins, after any formula in braces.
std::optional<std::size_t> place_of_the_set(std::string_view text) {
  const std::string lower = lower_case(text);
  for (std::size_t at = lower.size(); at-- > 1 && lower[at] != '}';) {
    const std::string_view rest = std::string_view(lower).substr(at);
    if (std::string_view(" \t\r\n,;}").find(lower[at - 1]) != std::string_view::npos &&
        rest.starts_with("set") && trim(rest.substr(3)).starts_with('='))
      return at;
  }
  return std::nullopt;
}

Rule with_the_set_added(std::string_view text, std::size_t at) {
  const std::vector<std::string> words = rule_words("rule " + std::string(text.substr(at)));
  Rule rule =
      parse_rule(std::string(text.substr(0, at)) + join({words.begin() + 2, words.end()}, " "));
  try {
    if (rule.set.kind != SetKind::everything) throw InputError("the rule has a set already");
    rule.set = rule_values::constraint(words[1].substr(words[1].find('=') + 1));
  } catch (const InputError& error) {
    throw InputError("in " + quote(words[1]) + ": " + error.what());
  }
  return rule;
}

}  // namespace

bool names_full_adagrad(std::string_view text) {
  return lower_case(trim(text)).starts_with(kFullAdaGrad) && rule_words(text)[0] == kFullAdaGrad;
}

RuleToSolve parse_rule_to_solve(std::string_view text) {
  if (names_full_adagrad(text)) return {diagonal_adagrad_like(text), true};
  try {
    return {parse_rule(text)};
  } catch (const InputError&) {
    const std::optional<std::size_t> at = place_of_the_set(text);
    if (!at) throw;
    return {with_the_set_added(text, *at)};
  }
}

std::string RuleToSolve::text() const {
  if (!full_matrix) return to_short_string(rule);
  return std::string(kFullAdaGrad) +
         (rule.has_lr() ? " lr=" + rule.settings[Setting::lr].text() : "") +
         " initial_accumulator=" + rule.settings[Setting::initial_accumulator].text() +
         words_of_choices(rule);
}

}  // namespace truestep
