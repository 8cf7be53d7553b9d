#include "truestep/rules/formula/cursor.h"

#include <algorithm>

#include "truestep/rules/text.h"
#include "truestep/rules/utf8.h"

namespace truestep::formula {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) {
  return letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

/// For signs that papers and programs use, and the language does not.
std::string remedy_for(std::string_view sign) {
  if (sign.size() > 1) return "; write names and signs in ASCII, as in beta1 * g^2 or sqrt(v)";
  if (sign == "\\") return "; a line goes on while a bracket is open, and names have no backslash";
  if (sign == "{" || sign == "[")
    return "; use round brackets and no subscripts, since a name means its latest value";
  if (sign == "|") return "; write abs(a), norm(a) or `a or b`";
  if (sign == "&") return "; write `a and b`";
  if (sign == ".") return "; write a function by its bare name, as in sqrt(v)";
  if (sign == ";") return "; put each assignment on a line of its own";
  if (sign == ",") return "; a decimal has a point";
  if (sign == "=") return "; a comparison is written ==";
  if (sign == ")") return "; no bracket is open here";
  return "";
}

}  // namespace

InputError error_at(Place place, const std::string& message) {
  return InputError{"line " + std::to_string(place.line) + ", column " +
                    std::to_string(place.column) + ": " + message};
}

std::string plain_lines(std::string_view text) {
  if (text.size() > kMostBytes)
    throw InputError("a formula may have " + std::to_string(kMostBytes) + " bytes at most");
  std::string lines;
  Place place;
  for (std::size_t i = 0; i < text.size(); ++place.column) {
    const std::optional<Character> letter = first_character(text.substr(i));
    if (!letter || letter->code == 0)
      throw error_at(place, "this is not UTF-8 text; save the file as UTF-8");
    const bool ends_the_line = letter->code == '\n' || letter->code == '\r';
    lines += ends_the_line ? "\n" : text.substr(i, letter->bytes);
    i += text.substr(i).starts_with("\r\n") ? 2 : letter->bytes;
    if (ends_the_line) place = {place.line + 1, 0};
  }
  lines = plain_punctuation(lines);
  return lines.ends_with('\n') ? lines : lines + "\n";
}

std::string_view Cursor::advance(std::size_t bytes) {
  const std::string_view taken = rest_.substr(0, bytes);
  for (const char letter : taken) {
    if (letter == '\n') place_ = {place_.line + 1, 0};
    if (static_cast<unsigned char>(letter) >> 6 != 2) ++place_.column;
  }
  rest_.remove_prefix(taken.size());
  return taken;
}

void Cursor::skip_blanks() {
  while (!rest_.empty()) {
    if (rest_[0] == '#') {
      advance(rest_.find('\n'));
    } else if (rest_[0] == ' ' || rest_[0] == '\t' || (rest_[0] == '\n' && !open_.empty())) {
      advance(1);
    } else {
      return;
    }
  }
}

std::size_t Cursor::word_length() const {
  return std::ranges::find_if(rest_, [](char c) { return !is_letter(c) && !is_digit(c); }) -
         rest_.begin();
}

Place Cursor::place() {
  skip_blanks();
  return place_;
}

bool Cursor::at_the_end() {
  skip_blanks();
  return rest_.empty();
}

bool Cursor::at_a_line_end() { return at_the_end() || rest_[0] == '\n'; }
bool Cursor::at_a_name() { return !at_the_end() && is_letter(rest_[0]); }
bool Cursor::at(std::string_view sign) { return !at_the_end() && rest_.starts_with(sign); }

bool Cursor::at_a_number() {
  return !at_the_end() &&
         (is_digit(rest_[0]) || (rest_[0] == '.' && rest_.size() > 1 && is_digit(rest_[1])));
}

bool Cursor::take(std::string_view sign) { return at(sign) && !advance(sign.size()).empty(); }

bool Cursor::take_word(std::string_view word) {
  return at(word) && word_length() == word.size() && take(word);
}

std::string Cursor::name(const char* what) {
  if (!at_a_name()) throw unexpected(what);
  return std::string(advance(word_length()));
}

Number Cursor::number() {
  if (!at_a_number()) throw unexpected("a number");
  const Place start = place_;
  const char exponent = is_hexadecimal(rest_) ? 'p' : 'e';
  std::size_t end = 1;
  const auto goes_on = [&](char next) {
    const bool is_signed = (next == '-' || next == '+') && (rest_[end - 1] | ' ') == exponent;
    return is_digit(next) || is_letter(next) || next == '.' || is_signed;
  };
  while (end < rest_.size() && goes_on(rest_[end])) ++end;
  try {
    return Number::decimal(advance(end));
  } catch (const InputError& error) {
    throw error_at(start, std::string(error.what()) + "; a product is written with *");
  }
}

InputError Cursor::unexpected(const std::string& wanted) {
  if (at_the_end() && !open_.empty()) return error_at(open_.back(), "this bracket is never closed");
  if (at_a_line_end()) {
    return error_at(place_, "the line ends where " + wanted +
                                " should come; a line goes on only while a bracket is open");
  }
  const bool is_operand = at_a_name() || at_a_number() || at("(");
  const std::string_view found =
      rest_.substr(0, std::max(word_length(), first_character(rest_).value_or(Character()).bytes));
  std::string remedy = is_operand ? "; a product is written with *" : remedy_for(found);
  if (found == "if") remedy = "; a choice is written where(condition, a, b)";
  if (!open_.empty() && open_.back().line < place_.line)
    remedy = "; the bracket from line " + std::to_string(open_.back().line) + " is still open";
  return error_at(place_, quote(found) + " stands where " + wanted + " should come" + remedy);
}

void Cursor::expect(std::string_view sign, const char* why) {
  if (!take(sign)) throw unexpected(why);
}

void Cursor::end_line() {
  if (!at_a_line_end()) throw unexpected("an operator or the end of the line");
  advance(1);
}

std::string Cursor::rest_of_the_line() { return std::string(trim(advance(rest_.find('\n')))); }

void Cursor::open_bracket() {
  const Place start = place();
  expect("(", "a number, a name or a bracket");
  open_.push_back(start);
}

void Cursor::close_bracket() {
  expect(")", "an operator or a closing bracket");
  open_.pop_back();
}

}  // namespace truestep::formula
