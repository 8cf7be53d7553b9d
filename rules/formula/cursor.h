#pragma once

#include <string>
#include <string_view>

#include "truestep/rules/formula/syntax.h"

namespace truestep::formula {

/// The text with plain punctuation, and a plain LF at the end of each line. Throws InputError.
std::string plain_lines(std::string_view text);

/// Reads a formula's words, numbers and signs. Each call first skips blanks and a comment, and the
/// ends of lines too while a bracket is open.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  Place place();
  [[nodiscard]] int line() const { return place_.line; }
  bool at_the_end();
  bool at_a_line_end();
  bool at_a_name();
  bool at_a_number();
  bool at(std::string_view sign);

  /// Each of these takes what it finds, and leaves the cursor where it was otherwise.
  bool take(std::string_view sign);
  bool take_word(std::string_view word);

  /// These throw InputError if something else comes.
  std::string name(const char* what);
  Number number();
  void expect(std::string_view sign, const char* why);
  void end_line();
  [[nodiscard]] InputError unexpected(const std::string& wanted);

  std::string rest_of_the_line();
  void open_bracket();
  void close_bracket();

 private:
  void skip_blanks();
  std::string_view advance(std::size_t bytes);
  [[nodiscard]] std::size_t word_length() const;

  std::string_view rest_;
  Place place_;
  std::vector<Place> open_;
};

}  // namespace truestep::formula
