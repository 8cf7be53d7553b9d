#pragma once

// A function of x in the formula language, with its names resolved. docs/solve.md describes it.

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "truestep/rules/formula/syntax.h"

namespace truestep::formula {

/// Like parse, for lines that are assignments or bare expressions. The latter have no name.
std::vector<Statement> parse_function(std::string_view text);

class Objective {
 public:
  static constexpr int kAbsent = -1;
  static constexpr std::int64_t kMostCoordinates = 10'000;

  /// The leaves are `number`, `size`, `parameter` for x or one coordinate, and `name` for i.
  /// `mean` and `clamp` are written out in other operators.
  struct Term {
    Operator op = Operator::number;
    std::array<int, 3> in{kAbsent, kAbsent, kAbsent};  ///< earlier terms
    Place place;
    Number number;
    int coordinate = 0;      ///< from 0, for a parameter that is not the vector
    bool is_vector = false;  ///< it has a number for each coordinate
    bool varies = false;     ///< it is computed from x
  };

  /// Throws InputError, with the place and a remedy.
  explicit Objective(std::string_view text);

  /// Throws InputError unless it is one number, and has its coordinates, in so many dimensions.
  void require_dimension(std::int64_t dimension) const;

  /// On one line, without its comments.
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  /// The term that is f.
  [[nodiscard]] int result() const { return result_; }
  /// The k of the last xk that it names, or 1.
  [[nodiscard]] std::int64_t least_dimension() const;

 private:
  std::string text_;
  std::vector<Term> terms_;
  int result_ = kAbsent;
};

}  // namespace truestep::formula
