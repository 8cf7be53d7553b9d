#pragma once

// What the files that list slips share: ways to write an expression, and the walk over a statement.

#include "truestep/oracle/variants/slips.h"

namespace truestep::oracle::slips {

using formula::Expression;
using formula::Operator;
using formula::Statement;

inline Expression of(Operator op, std::initializer_list<Expression> operands,
                     formula::Span span = {}) {
  return {.op = op, .operands = operands, .span = span};
}
inline Expression called(const std::string& name) { return {.op = Operator::name, .name = name}; }
inline Expression numeral(int value) { return {.number = Number::decimal(std::to_string(value))}; }
inline bool is_numeral(const Expression& e, double value) {
  return e.op == Operator::number && e.number.value() == value;
}
inline bool is_a_sum(const Expression& e) {
  return e.op == Operator::add || e.op == Operator::subtract;
}
inline bool is_a_side(const Expression& e) {
  return e.op == Operator::size && e.span != formula::Span::tensor;
}

inline std::string quoted(const Expression& e) { return "`" + to_string(e) + "`"; }

std::set<std::string> names_in(const Expression& whole);
/// With `other` wherever it reads the name.
Expression with_each(Expression whole, const std::string& name, const Expression& other);

/// Visits each site of one statement, and offers what may have been written there instead.
class SlipFinder {
 public:
  SlipFinder(const formula::Formula& original, std::size_t index, std::vector<Slip>& found)
      : formula_(original),
        lines_(original.syntax.lines),
        index_(index),
        found_(found),
        sites_(sites_of(lines_[index].value)) {}

  void find();

 private:
  [[nodiscard]] int line() const;
  [[nodiscard]] bool is_assigned(const std::string& name, std::size_t from, std::size_t to) const;
  [[nodiscard]] std::optional<Kind> kind_of(const Expression& e) const;
  /// The expression, or what a name stands for if nothing in that has changed since.
  [[nodiscard]] const Expression& written_out(const Expression& e) const;
  Slip& offer(const char* id, const std::string& how, const Expression& other,
              bool is_a_rival = true);
  void offer_instead(const char* id, const Expression& other, bool is_a_rival = true);

  // In slips_of_names.cpp
  /// At all of the name's sites in the line, and at each by itself.
  void offer_reading(const char* id, const std::string& how, const Expression& other,
                     bool is_a_rival);
  void misread(const std::string& name);
  /// The latest line that gave the name a value, if nothing else in that line has changed since.
  [[nodiscard]] std::optional<Expression> update_of(const std::string& name) const;
  void misread_schedule(const std::string& name);
  void misread_old_value(const std::string& name, bool is_state);
  void misread_setting(const std::string& name, Kind kind);

  // In slips_of_operators.cpp
  void in_arithmetic(const Expression& e, const Expression& a, const Expression& b);
  void in_a_function(const Expression& e, const Expression& a);
  void in_a_branch(const Expression& e);
  void in_an_option(const Expression& e);

  // In slips_of_terms.cpp
  void around_a_guard(const Expression& e);
  /// A term with the factor x and a setting other than lr may stand in three places.
  void around_decay(const Expression& e);
  /// Without a copy, dividing the matrix by its norm divides the state that it is.
  void around_an_iteration(const Expression& matrix);
  /// The line with each count of rows or columns, named or not, replaced by this one's.
  [[nodiscard]] Expression with_sides(Expression e, const Expression& rows,
                                      const Expression& cols) const;
  void in_the_shape();

  const formula::Formula& formula_;
  const std::vector<Statement>& lines_;
  std::size_t index_;
  std::vector<Slip>& found_;
  std::vector<const Expression*> sites_;
  std::size_t site_ = 0;
};

}  // namespace truestep::oracle::slips
