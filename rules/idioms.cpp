#include "truestep/rules/idioms.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "truestep/rules/dialects.h"
#include "truestep/rules/idiom_patterns.h"
#include "truestep/rules/number.h"
#include "truestep/rules/python_text.h"
#include "truestep/rules/text.h"

namespace truestep {
namespace {

std::string to_15_digits(double value) {
  std::array<char, 32> digits{};
  return {digits.begin(),
          std::to_chars(digits.begin(), digits.end(), value, std::chars_format::general, 15).ptr};
}

double number_for(const RuleWords& words, const std::string& key) {
  return words.contains(key) ? python_text::number_in(words.at(key)).value_or(0) : 0;
}

/// Milestones as Optax lists them, from the end of the warm-up, and as Keras does, by the last step
/// before each.
RuleWords lists_for(const RuleWords& words) {
  if (!words.contains("milestones")) return {};
  double rate = number_for(words, "lr");
  const auto as_a_float = [](const std::string& text) {
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
  };
  std::vector<std::string> scales, boundaries, rates{words.at("lr")};
  for (const std::string& item : split(words.at("milestones"), ',')) {
    const double steps = python_text::number_in(item).value_or(0);
    scales.push_back(to_15_digits(steps - number_for(words, "warmup_steps")) + ": " +
                     words.at("lr_factor"));
    boundaries.push_back(to_15_digits(steps - 1));
    rate *= number_for(words, "lr_factor");
    rates.push_back(as_a_float(to_15_digits(rate)));
  }
  return {{"scales", "{" + join(scales, ", ") + "}"},
          {"boundaries", "[" + join(boundaries, ", ") + "]"},
          {"rates", "[" + join(rates, ", ") + "]"}};
}

std::vector<double> numbers_in(std::string_view list) {
  std::vector<double> numbers;
  for (const std::string& token : python_text::tokens_of(list)) {
    if (const auto number = python_text::number_in(token)) numbers.push_back(*number);
  }
  return numbers;
}

/// The words that would give these lists, if any do.
RuleWords milestones_in(const RuleWords& lists, RuleWords words) {
  std::vector<std::string> milestones;
  if (lists.contains("scales")) {
    const std::vector<double> numbers = numbers_in(lists.at("scales"));
    for (std::size_t k = 0; k + 1 < numbers.size(); k += 2) {
      milestones.push_back(to_15_digits(numbers[k] + number_for(words, "warmup_steps")));
      words["lr_factor"] = to_15_digits(numbers[k + 1]);
    }
  } else if (const std::vector<double> rates = numbers_in(lists.at("rates")); rates.size() > 1) {
    for (const double last : numbers_in(lists.at("boundaries")))
      milestones.push_back(to_15_digits(last + 1));
    words.insert(
        {{"lr", to_15_digits(rates[0])}, {"lr_factor", to_15_digits(rates[1] / rates[0])}});
  }
  if (!milestones.empty()) words["milestones"] = join(milestones, ",");
  return words;
}

class Matcher {
 public:
  /// The depth of its recursion is the pattern's, whatever the code is.
  bool matches(std::string_view pattern, std::string_view code) {
    const auto wanted = python_text::call_in(pattern);
    if (wanted && wanted->rest.empty()) {
      const auto given = python_text::call_in(code);
      return given && given->rest.empty() && calls_match(*wanted, *given);
    }
    const auto ours = python_text::items_in(pattern, "[]");
    if (!ours) return tokens_match(pattern, code);
    const auto theirs = python_text::items_in(code, "[]");
    return theirs && std::ranges::equal(*ours, *theirs, [&](const auto& one, const auto& other) {
             return matches(one, other);
           });
  }

  /// Turns the lists that were met into words. False if no words give them.
  bool reads_its_lists() {
    if (lists_.empty()) return true;
    numbers = milestones_in(lists_, numbers);
    const RuleWords written = lists_for(numbers);
    return !written.empty() && std::ranges::all_of(lists_, [&](const auto& list) {
      return tokens_match(written.at(list.first), list.second);
    });
  }

  RuleWords numbers;

 private:
  bool calls_match(const python_text::Call& wanted, const python_text::Call& given) {
    if (wanted.name() != given.name() || wanted.arguments.size() != given.arguments.size())
      return false;
    for (std::size_t k = 0; k < wanted.arguments.size(); ++k) {
      const auto own = given.arguments[k].keyword.empty()
                           ? given.arguments.begin() + static_cast<std::ptrdiff_t>(k)
                           : std::ranges::find(given.arguments, wanted.arguments[k].keyword,
                                               &python_text::Call::Argument::keyword);
      if (own == given.arguments.end() || !matches(wanted.arguments[k].value, own->value))
        return false;
    }
    return true;
  }

  /// A comma before a closing bracket says nothing.
  static std::vector<std::string> plain_tokens(std::string_view text) {
    std::vector<std::string> tokens;
    for (std::string& token : python_text::tokens_of(text)) {
      const bool closes = token == ")" || token == "]" || token == "}";
      if (closes && !tokens.empty() && tokens.back() == ",") tokens.pop_back();
      tokens.push_back(std::move(token));
    }
    return tokens;
  }

  bool token_matches(const std::string& wanted, const std::string& given) {
    if (wanted[0] == '$') return names_.emplace(wanted, given).first->second == given;
    const std::optional<double> number = python_text::number_in(given);
    if (!number) return wanted == given;
    if (wanted[0] != '#') return python_text::number_in(wanted) == number;
    const auto held = numbers.emplace(wanted.substr(1), python_text::bare(given)).first;
    return python_text::number_in(held->second) == number;
  }

  bool tokens_match(std::string_view pattern, std::string_view code) {
    const std::vector<std::string> tokens = plain_tokens(code);
    auto next = tokens.begin();
    for (const std::string& wanted : plain_tokens(pattern)) {
      if (next == tokens.end()) return false;
      if (wanted == "#scales" || wanted == "#boundaries" || wanted == "#rates") {
        const auto last = std::find(next, tokens.end(), *next == "{" ? "}" : "]");
        if (last == tokens.end()) return false;
        lists_[wanted.substr(1)] = join(std::vector(next, last + 1), " ");
        next = last + 1;
      } else if (!token_matches(wanted, *next++)) {
        return false;
      }
    }
    return next == tokens.end();
  }

  RuleWords names_, lists_;
};

RuleWords in_a_rules_keys(RuleWords words) {
  const auto replace = [&](const char* from, const char* to, double value) {
    if (words.erase(from) > 0) words[to] = to_15_digits(value);
  };
  const auto at = [&](const char* key) { return number_for(words, key); };
  replace("fall_steps", "total_steps", at("fall_steps") + at("warmup_steps"));
  replace("end_share", "end_lr", at("end_share") * at("lr"));
  replace("rank_below", "decay_min_rank", at("rank_below") + 1);
  if (at("warmup_steps") == 0) words.erase("start_lr");
  // One line that rises is a warm-up.
  if (words.contains("lr_curve") && !words.contains("warmup_steps") && at("end_lr") > at("lr")) {
    return {
        {"start_lr", words["lr"]}, {"lr", words["end_lr"]}, {"warmup_steps", words["total_steps"]}};
  }
  return words;
}

/// Nothing unless the pattern says each word, and needs no others.
std::optional<std::string> filled_in(const IdiomPattern& pattern, const RuleWords& words) {
  RuleWords unsaid = words, known = words;
  for (const Assignment& word : entries(pattern.implied)) {
    if (unsaid.erase(word.key) == 0 || words.at(word.key) != word.value) return std::nullopt;
  }
  known.insert({{"start_lr", "0.0"}, {"end_lr", "0.0"}});
  if (words.contains("total_steps"))
    known["fall_steps"] =
        to_15_digits(number_for(words, "total_steps") - number_for(words, "warmup_steps"));
  const RuleWords lists = lists_for(words);
  known.insert(lists.begin(), lists.end());
  std::string code;
  for (std::size_t at = 0; at < pattern.code.size(); ++at) {
    if (pattern.code[at] != '#') {
      if (pattern.code[at] != '$') code += pattern.code[at];
      continue;
    }
    const std::string key =
        pattern.code.substr(at + 1, python_text::name_length(pattern.code.substr(at + 1)));
    if (!known.contains(key)) return std::nullopt;
    code += known[key];
    unsaid.erase(key == "fall_steps" ? "total_steps" : key);
    if (lists.contains(key)) {
      for (const char* said : {"lr", "lr_factor", "milestones"}) unsaid.erase(said);
    }
    at += key.size();
  }
  return unsaid.empty() ? std::optional(code) : std::nullopt;
}

}  // namespace

std::optional<RuleWords> read_idiom(std::string_view framework, Idiom idiom,
                                    std::string_view code) {
  for (const IdiomPattern& pattern : idiom_patterns()) {
    Matcher matcher;
    if (pattern.framework != framework || pattern.idiom != idiom ||
        !matcher.matches(pattern.code, code) || !matcher.reads_its_lists())
      continue;
    for (const Assignment& word : entries(pattern.implied)) matcher.numbers[word.key] = word.value;
    return in_a_rules_keys(matcher.numbers);
  }
  return std::nullopt;
}

std::optional<std::string> write_idiom(std::string_view framework, Idiom idiom,
                                       const RuleWords& words) {
  for (const IdiomPattern& pattern : idiom_patterns()) {
    if (pattern.framework != framework || pattern.idiom != idiom) continue;
    if (std::optional<std::string> code = filled_in(pattern, words)) return code;
  }
  return std::nullopt;
}

}  // namespace truestep
