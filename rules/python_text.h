#pragma once

// Just enough of Python's syntax to take a call apart. Nothing is evaluated.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace truestep::python_text {

/// Without comments, an interpreter's prompts, imports, or backslashes at the ends of lines.
std::string code_in(std::string_view text);

/// The length of the name, such as torch.optim.Adam, that the text begins with.
std::size_t name_length(std::string_view text);

/// The place of the first `wanted` outside brackets and strings, or npos.
std::size_t find_outside(std::string_view text, char wanted);

/// The trimmed items between a pair of `brackets`, such as "[]", that spans the whole text.
std::optional<std::vector<std::string>> items_in(std::string_view text, std::string_view brackets);

struct Call {
  struct Argument {
    std::string keyword;  ///< empty for a positional one
    std::string value;
  };

  std::string callee;
  std::vector<Argument> arguments;
  std::string rest;  ///< what follows its closing bracket

  /// The last part of the callee.
  [[nodiscard]] std::string name() const { return callee.substr(callee.rfind('.') + 1); }
};

/// The call that the text begins with. Throws InputError if its bracket is never closed.
std::optional<Call> call_in(std::string_view text);

/// Names, numbers and single marks. Both kinds of quotation mark become one.
std::vector<std::string> tokens_of(std::string_view text);

/// Without a string's quotation marks, or the underscores of 1_000.
std::string bare(std::string_view literal);

/// The value of a number as Python writes it.
std::optional<double> number_in(std::string_view literal);

}  // namespace truestep::python_text
