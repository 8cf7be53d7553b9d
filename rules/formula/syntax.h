#pragma once

// A formula as it is written. docs/formulas.md describes the language.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "truestep/rules/error.h"
#include "truestep/rules/formula/grid.h"
#include "truestep/rules/number.h"
#include "truestep/rules/settings.h"
#include "truestep/rules/shapes.h"

namespace truestep::formula {

inline constexpr std::size_t kMostBytes = 16384;
inline constexpr std::size_t kMostOperations = 1000;
inline constexpr std::size_t kDeepestNesting = 64;
/// In one sum or one product, counted through the names of its parts.
inline constexpr std::size_t kMostOperands = 32;

// clang-format off
enum class Operator : std::uint8_t {
  number, name,
  negate, add, subtract, multiply, divide, power,
  less, at_most, greater, at_least, equal, unequal, both, either, invert,
  sqrt, abs, sign, exp, log, cos, mod, min, max, clamp, where, old,
  sum, mean, norm, newton_schulz, size, axis_size, rank, epsilon,
  // Only a Graph has these.
  parameter, gradient, step, setting, option, state, square, kept, list,
};
// clang-format on

/// What a reduction runs over.
enum class Span : std::uint8_t { tensor, row, column, global };

struct Place {
  int line = 1, column = 1;
};

/// "line 3, column 7: " and the message.
InputError error_at(Place place, const std::string& message);

struct Expression {
  Operator op = Operator::number;
  std::vector<Expression> operands;
  std::string name;
  Number number;  ///< never negative, and infinite for `inf`
  Span span = Span::tensor;
  Place place;
};

struct Statement {
  std::string name;
  Expression value;
  Place place;
  int last_line = 1;
};

/// name=value in a declaration.
template <class Value>
struct Declared {
  std::string name;
  Value value;
  Place place;
};

struct Syntax {
  std::string summary;  ///< the first comment, if nothing stands before it
  std::string name, source, citation;
  std::vector<Declared<std::optional<Number>>> settings;
  std::vector<Declared<bool>> options;
  std::vector<Declared<Kind>> kinds;
  std::vector<Declared<std::vector<std::string>>> aliases;
  std::vector<Statement> state;
  std::string profile;  ///< words that a rule string has unless it says otherwise
  bool negates_buffer = false;
  bool shares_its_counter = false;  ///< t goes on for a tensor that has no gradient
  RowAxes row_axes = RowAxes::last;
  std::vector<ShapePattern> shapes;  ///< the only ones that its optimizer takes, if any
  std::vector<Statement> lines;
  std::vector<Expression> claims;
};

struct Function {
  std::string_view name;
  Operator op;
  std::size_t arguments;
  Span span = Span::tensor;
};
const std::vector<Function>& all_functions();

/// `text` has a plain LF at the end of each line. Throws InputError, with the place and a remedy.
Syntax parse(std::string_view text);

/// With the fewest brackets that read back as the same tree.
std::string to_string(const Expression& expression);
std::string to_string(const Statement& statement);

}  // namespace truestep::formula
