#include "truestep/rules/python_text.h"

#include <algorithm>
#include <cmath>

#include "truestep/rules/error.h"
#include "truestep/rules/number.h"
#include "truestep/rules/text.h"

namespace truestep::python_text {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool is_a_digit(char c) { return c >= '0' && c <= '9'; }
bool is_in_a_name(char c) {
  return is_a_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
bool is_a_quote(char c) { return c == '"' || c == '\''; }

/// The place of the closing quotation mark, if a string begins at `at`; otherwise `at`.
std::size_t past_a_string(std::string_view text, std::size_t at) {
  if (!is_a_quote(text[at])) return at;
  const std::size_t end = text.find_first_of(std::string{text[at], '\n'}, at + 1);
  return end == kNowhere || text[end] == '\n' ? at : end;
}

std::vector<std::string> between_commas(std::string_view text) {
  std::vector<std::string> items;
  while (!trim(text).empty()) {
    std::size_t end = find_outside(text, ',');
    const std::string_view item = text.substr(0, end);
    const std::size_t lambda = item.rfind("lambda ");
    if (lambda != kNowhere && item.find(':', lambda) == kNowhere) {  // a comma of its parameters
      const std::size_t colon = std::min(text.find(':', lambda), text.size());
      end = find_outside(text.substr(colon), ',');
      if (end != kNowhere) end += colon;
    }
    items.emplace_back(trim(text.substr(0, end)));
    text = end == kNowhere ? "" : text.substr(end + 1);
  }
  return items;
}

Call::Argument argument_in(std::string_view item) {
  const std::size_t name = name_length(item);
  const std::string_view rest = trim(item.substr(name));
  if (name == 0 || !rest.starts_with('=') || rest.starts_with("==")) return {"", std::string(item)};
  return {std::string(item.substr(0, name)), std::string(trim(rest.substr(1)))};
}

}  // namespace

std::string code_in(std::string_view text) {
  std::string code;
  for (const std::string& whole : split(plain_punctuation(text), '\n')) {
    std::string_view line = whole;
    if (line.starts_with(">>>") || line.starts_with("... ")) line = trim(line.substr(3));
    if (line.starts_with("import ") || line.starts_with("from ") || line.starts_with("```"))
      continue;
    std::size_t end = 0;
    while (end < line.size() && line[end] != '#') end = past_a_string(line, end) + 1;
    line = trim(line.substr(0, end));
    if (line.ends_with('\\')) line.remove_suffix(1);
    code.append(line).append("\n");
  }
  return std::string(trim(code));
}

std::size_t name_length(std::string_view text) {
  if (text.empty() || is_a_digit(text[0]) || text[0] == '.') return 0;
  return std::ranges::find_if(text, [](char c) { return !is_in_a_name(c) && c != '.'; }) -
         text.begin();
}

std::size_t find_outside(std::string_view text, char wanted) {
  std::ptrdiff_t depth = 0;
  for (std::size_t at = 0; at < text.size(); at = past_a_string(text, at) + 1) {
    if (depth == 0 && text[at] == wanted) return at;
    if (text[at] == '(' || text[at] == '[' || text[at] == '{') ++depth;
    if (text[at] == ')' || text[at] == ']' || text[at] == '}') --depth;
  }
  return kNowhere;
}

std::optional<std::vector<std::string>> items_in(std::string_view text, std::string_view brackets) {
  if (!text.starts_with(brackets[0]) || text.size() < 2 ||
      find_outside(text.substr(1), brackets[1]) != text.size() - 2)
    return std::nullopt;
  return between_commas(text.substr(1, text.size() - 2));
}

std::optional<Call> call_in(std::string_view text) {
  const std::size_t name = name_length(text);
  const std::string_view after = trim(text.substr(name));
  if (name == 0 || !after.starts_with('(')) return std::nullopt;
  Call call{std::string(text.substr(0, name))};
  const std::size_t close = find_outside(after.substr(1), ')');
  if (close == kNowhere) {
    throw InputError("unbalanced brackets in the rule: the call of " + quote(call.callee) +
                     " is never closed");
  }
  for (const std::string& item : between_commas(after.substr(1, close)))
    call.arguments.push_back(argument_in(item));
  call.rest = trim(after.substr(close + 2));
  return call;
}

std::vector<std::string> tokens_of(std::string_view text) {
  std::vector<std::string> tokens;
  while (!(text = trim(text)).empty()) {
    const bool is_number =
        is_a_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_a_digit(text[1]));
    const auto goes_on = [&](std::size_t at) {
      const bool signs_an_exponent =
          (text[at] == '-' || text[at] == '+') && (text[at - 1] == 'e' || text[at - 1] == 'E');
      return is_in_a_name(text[at]) || (is_number && (text[at] == '.' || signs_an_exponent));
    };
    std::size_t end = 1;
    if (is_number || is_in_a_name(text[0]) || text[0] == '#' || text[0] == '$') {
      while (end < text.size() && goes_on(end)) ++end;
    }
    tokens.emplace_back(is_a_quote(text[0]) ? "\"" : text.substr(0, end));
    text.remove_prefix(end);
  }
  return tokens;
}

std::string bare(std::string_view literal) {
  if (literal.size() >= 2 && is_a_quote(literal[0]) && literal.back() == literal[0])
    literal = literal.substr(1, literal.size() - 2);
  std::string plain;
  for (std::size_t at = 0; at < literal.size(); ++at) {
    const bool groups_digits = literal[at] == '_' && name_length(literal) == 0 && at > 0 &&
                               at + 1 < literal.size() && is_a_digit(literal[at - 1]) &&
                               is_a_digit(literal[at + 1]);
    if (!groups_digits) plain += literal[at];
  }
  return plain;
}

std::optional<double> number_in(std::string_view literal) {
  const std::optional<double> value = parse_double(bare(literal));
  return value && std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace truestep::python_text
