#include "truestep/rules/formula/objective.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "truestep/rules/formula/cursor.h"
#include "truestep/rules/text.h"

namespace truestep::formula {
namespace {

/// k, if the name is xk.
std::optional<double> coordinate_in(std::string_view name) {
  if (!name.starts_with('x') || name.find_first_not_of("0123456789", 1) != std::string_view::npos)
    return std::nullopt;
  return parse_double(name.substr(1));
}

/// Writes expressions out as terms.
class TermWriter {
 public:
  using Term = Objective::Term;

  explicit TermWriter(std::vector<Term>& terms) : terms_(terms) {}

  int line(const Statement& statement) {
    const std::string& name = statement.name;
    if (name == "x" || name == "i" || name == "inf" || coordinate_in(name))
      throw error_at(statement.place, name + " is given, and cannot be assigned");
    const int id = value(statement.value);
    if (!name.empty()) locals_[name] = id;
    return id;
  }

 private:
  int leaf(Term term) {
    terms_.push_back(std::move(term));
    return static_cast<int>(terms_.size()) - 1;
  }

  int applied(Operator op, Place place, const std::vector<int>& operands) {
    Term term{.op = op, .place = place};
    std::ranges::copy(operands, term.in.begin());
    for (const int id : operands) {
      term.is_vector |= terms_[id].is_vector && op != Operator::sum && op != Operator::norm;
      term.varies |= terms_[id].varies;
    }
    return leaf(term);
  }

  int named(const std::string& name, Place place) {
    if (const auto found = locals_.find(name); found != locals_.end()) return found->second;
    if (name == "i") return leaf({.op = Operator::name, .place = place, .is_vector = true});
    Term term{.op = Operator::parameter, .place = place, .is_vector = name == "x", .varies = true};
    if (term.is_vector) return leaf(term);
    if (const auto k = coordinate_in(name)) {
      if (*k < 1 || *k > Objective::kMostCoordinates)
        throw error_at(place, "the coordinates are x1, x2 and so on, up to x" +
                                  std::to_string(Objective::kMostCoordinates));
      term.coordinate = static_cast<int>(*k) - 1;
      return leaf(term);
    }
    if (name == "e") throw error_at(place, "'e' is not known; write exp(a) for e^a");
    std::string known = "the vector x, its coordinates x1, x2, ..., and their numbers i";
    for (const auto& local : locals_) known += ", and " + local.first;
    throw error_at(place, quote(name) + " is not known; an objective has " + known);
  }

  int condition(const Expression& expression) {
    const int id = value(expression);
    if (terms_[id].op >= Operator::less && terms_[id].op <= Operator::invert) return id;
    throw error_at(expression.place, "a condition must be a comparison, as in a > 0");
  }

  // min(max(a, low), high)
  int clamped(const Expression& call) {
    int id = value(call.operands[0]);
    for (const bool is_low : {true, false}) {
      const Expression& end = call.operands[is_low ? 1 : 2];
      const bool is_negated = end.op == Operator::negate;
      if (!std::isinf((is_negated ? end.operands[0] : end).number.value())) {
        id = applied(is_low ? Operator::max : Operator::min, call.place, {id, value(end)});
      } else if (is_low != is_negated) {
        throw error_at(end.place, "a clamp runs from -inf at least to inf at most");
      }
    }
    return id;
  }

  int reduction(const Expression& call) {
    const int id = value(call.operands[0]);
    if (!terms_[id].is_vector)
      throw error_at(call.place, "there is nothing to reduce: this is one number already");
    if (call.op == Operator::sum || call.op == Operator::norm)
      return applied(call.op, call.place, {id});
    const int size = leaf({.op = Operator::size, .place = call.place});
    if (call.op == Operator::size) return size;
    return applied(Operator::divide, call.place, {applied(Operator::sum, call.place, {id}), size});
  }

  int value(const Expression& expression) {
    using enum Operator;
    const Operator op = expression.op;
    const Place place = expression.place;
    if (op == name) return named(expression.name, place);
    if (std::isinf(expression.number.value()))
      throw error_at(place, "inf can only be an end of a clamp");
    if (op == number) return leaf({.place = place, .number = expression.number});
    if (op == clamp) return clamped(expression);
    if (expression.span != Span::tensor)
      throw error_at(place, "an objective's x is one vector; write sum, mean, norm or size");
    if (op == sum || op == mean || op == norm || op == size) return reduction(expression);
    if (op == mod || op == old || op > norm) {
      const std::string call = to_string(expression);
      throw error_at(place, call.substr(0, call.find('(')) +
                                " is for the steps of a rule, and an objective cannot use it");
    }
    std::vector<int> operands;
    for (const Expression& part : expression.operands) {
      const bool is_a_condition =
          op == both || op == either || op == invert || (op == where && operands.empty());
      operands.push_back(is_a_condition ? condition(part) : value(part));
    }
    return applied(op, place, operands);
  }

  std::vector<Term>& terms_;
  std::map<std::string, int> locals_;
};

InputError in_the_objective(const InputError& error) {
  return InputError{std::string("in the objective, ") + error.what()};
}

}  // namespace

Objective::Objective(std::string_view text) try {
  const std::vector<Statement> lines = parse_function(plain_lines(text));
  if (lines.empty()) throw InputError("there is no expression; write one like sum((x - 1)^4)");
  TermWriter writer(terms_);
  for (const Statement& line : lines) {
    if (line.name.empty() && &line != &lines.back())
      throw error_at(line.place,
                     "only the last line is f; give this one a name, or put brackets around an "
                     "expression that goes on");
    result_ = writer.line(line);
    if (!text_.empty()) text_ += "; ";
    text_ += line.name.empty() ? to_string(line.value) : to_string(line);
  }
  if (!terms_[result_].varies) throw error_at(lines.back().place, "this does not depend on x");
} catch (const InputError& error) {
  if (text.find("x[") == std::string_view::npos) throw in_the_objective(error);
  throw in_the_objective(
      InputError(std::string(error.what()) + ". The coordinates are x1, x2, ..."));
}

std::int64_t Objective::least_dimension() const {
  return std::ranges::max_element(terms_, {}, &Term::coordinate)->coordinate + 1;
}

void Objective::require_dimension(std::int64_t dimension) const {
  const std::string count = std::to_string(dimension);
  for (const Term& term : terms_) {
    if (term.coordinate < dimension) continue;
    throw in_the_objective(error_at(term.place, "there is no x" +
                                                    std::to_string(term.coordinate + 1) +
                                                    ", since the dimension is " + count));
  }
  if (!terms_[result_].is_vector || dimension == 1) return;
  throw in_the_objective(
      error_at(terms_[result_].place, "this is " + count +
                                          " numbers, one for each coordinate, and f must be one "
                                          "number; put sum(...) or mean(...) around it"));
}

}  // namespace truestep::formula
