#pragma once

// A typed objective, and its gradient by reverse-mode automatic differentiation.

#include <limits>

#include "truestep/reference/cancellation.h"
#include "truestep/reference/problems.h"
#include "truestep/rules/formula/objective.h"

namespace truestep::reference {

template <class S>
class ObjectiveProblem final : public Problem<S> {
 public:
  ObjectiveProblem(std::shared_ptr<const formula::Objective> objective, Index dimension)
      : objective_(std::move(objective)), terms_(objective_->terms()), dimension_(dimension) {
    for (const Term& term : terms_) {
      std::vector<Cell>& cells = values_.emplace_back(term.is_vector ? dimension : 1);
      for (Index i = 0; i < std::ssize(cells); ++i) {
        cells[i].number = term.op == Operator::name   ? static_cast<S>(i + 1)
                          : term.op == Operator::size ? static_cast<S>(dimension)
                                                      : to_scalar<S>(term.number);
      }
    }
    slopes_ = values_;
  }

  [[nodiscard]] S value(const Vector<S>& x) const override {
    for (std::size_t k = 0; k < terms_.size(); ++k) {
      const Term& term = terms_[k];
      for (Index i = 0; i < std::ssize(values_[k]); ++i) {
        if (term.op == Operator::parameter) {
          values_[k][i].number = x[term.coordinate + i];
        } else if (term.in[0] != formula::Objective::kAbsent) {
          values_[k][i] = computed(term, i);
        }
      }
    }
    return defined(values_[objective_->result()][0], "the objective");
  }

  Vector<S> gradient(const Vector<S>& x) override {
    using std::isfinite;
    if (const S f = value(x); !isfinite(f)) return Vector<S>::Constant(x.size(), f);
    for (std::vector<Cell>& cells : slopes_) {
      for (Cell& cell : cells) cell.is_reached = false;
    }
    slopes_[objective_->result()][0] = {.number = S(1), .is_reached = true};
    Vector<S> g = Vector<S>::Zero(x.size());
    for (std::size_t k = terms_.size(); k-- > 0;) {
      const Term& term = terms_[k];
      for (Index i = 0; i < std::ssize(slopes_[k]); ++i) {
        const Cell& slope = slopes_[k][i];
        if (!slope.is_reached) continue;
        if (term.op != Operator::parameter) {
          pass_back(term, i, values_[k][i].number, slope);
          continue;
        }
        S& entry = g[term.coordinate + i];
        entry = plus_(entry, defined(slope, "the objective's derivative"));
      }
    }
    return g;
  }

 private:
  using Operator = formula::Operator;
  using Term = formula::Objective::Term;

  /// A term's value at one coordinate, or the derivative of f by it. One that is undefined is an
  /// error only if it counts, which it does not in a branch that is not chosen.
  struct Cell {
    S number{0};
    const char* fault = nullptr;
    formula::Place place;     ///< of the fault
    bool is_reached = false;  ///< f depends on the term here
  };

  static Cell undefined(const Term& term, const char* fault) { return {S(0), fault, term.place}; }
  static Cell truth(bool holds) { return {S(holds ? 1 : 0)}; }
  static S sign_of(const S& a) { return S(a < 0 ? -1 : a > 0 ? 1 : 0); }

  static const S& defined(const Cell& cell, const std::string& what) {
    if (cell.fault == nullptr) return cell.number;
    throw UndefinedObjective(what + " is undefined: " + error_at(cell.place, cell.fault).what());
  }

  /// Operand k at coordinate i; an operand that it does not have is taken for the first.
  [[nodiscard]] const Cell& operand(const Term& term, std::size_t k, Index i) const {
    const int id = term.in[term.in[k] == formula::Objective::kAbsent ? 0 : k];
    return values_[id][terms_[id].is_vector ? i : 0];
  }

  [[nodiscard]] Cell reduced(const Term& term) const {
    S sum(0);
    for (const Cell& cell : values_[term.in[0]]) {
      if (cell.fault != nullptr) return cell;
      sum = plus_(sum, term.op == Operator::norm ? S(cell.number * cell.number) : cell.number);
    }
    return {term.op == Operator::norm ? S(sqrt(sum)) : sum};
  }

  [[nodiscard]] Cell computed(const Term& term, Index i) const {
    using std::cos;
    const Operator op = term.op;
    if (op == Operator::sum || op == Operator::norm) return reduced(term);
    const Cell &first = operand(term, 0, i), &second = operand(term, 1, i);
    const S &a = first.number, &b = second.number;
    if (first.fault != nullptr) return first;
    if (op == Operator::where) return operand(term, a != 0 ? 1 : 2, i);
    if (op == Operator::both) return a == 0 ? first : second;
    if (op == Operator::either) return a != 0 ? first : second;
    if (second.fault != nullptr) return second;
    // clang-format off
    switch (op) {
      case Operator::negate: return {-a};
      case Operator::add: return {plus_(a, b)};
      case Operator::subtract: return {plus_(a, -b)};
      case Operator::multiply: return {a * b};
      case Operator::divide: return b == 0 ? undefined(term, "a division by 0") : Cell{a / b};
      case Operator::power:
        if (a == 0 && b < 0) return undefined(term, "a negative power of 0");
        if (a < 0 && floor(b) != b) return undefined(term, "a fractional power of a negative number");
        return {pow(a, b)};
      case Operator::less: return truth(plus_(a, -b) < 0);
      case Operator::at_most: return truth(plus_(a, -b) <= 0);
      case Operator::greater: return truth(plus_(a, -b) > 0);
      case Operator::at_least: return truth(plus_(a, -b) >= 0);
      case Operator::equal: return truth(plus_(a, -b) == 0);
      case Operator::unequal: return truth(plus_(a, -b) != 0);
      case Operator::invert: return truth(a == 0);
      case Operator::sqrt: return a < 0 ? undefined(term, "the root of a negative number") : Cell{sqrt(a)};
      case Operator::abs: return {abs(a)};
      case Operator::sign: return {sign_of(a)};
      case Operator::exp: return {exp(a)};
      case Operator::log:
        if (a <= 0) return undefined(term, "the logarithm of a number that is not positive");
        return {plus_(a, S(-1)) == 0 ? S(0) : S(log(a))};
      case Operator::cos:  // MPFR would work out as many digits of pi as the angle has
        return {abs(a) > kLargestAngle ? std::numeric_limits<S>::quiet_NaN() : S(cos(a))};
      case Operator::min: return b < a ? second : first;
      case Operator::max: return b > a ? second : first;
      default: throw std::logic_error("an objective has no such operator");
    }
    // clang-format on
  }

  /// The chain rule, for one of a term's operands: `local` is the term's derivative by it.
  void pass(const Term& term, std::size_t k, Index i, const Cell& slope, const Cell& local) {
    const int id = term.in[k];
    if (!terms_[id].varies) return;
    Cell& to = slopes_[id][terms_[id].is_vector ? i : 0];
    if (!to.is_reached) to = {.is_reached = true};
    to.number = plus_(to.number, slope.number * local.number);
    for (const Cell* from : {&slope, &local}) {
      if (from->fault == nullptr) continue;
      to.fault = from->fault;
      to.place = from->place;
    }
  }

  static Cell by_base(const Term& term, const S& a, const S& b) {
    if (b == 0) return {};
    if (a == 0 && b < 1) return undefined(term, "a power below 1 has no finite slope at 0");
    return {b * pow(a, b - 1)};
  }

  static Cell by_exponent(const Term& term, const S& a, const S& b, const S& y) {
    if (a > 0) return {y * log(a)};
    if (a == 0 && b > 0) return {};
    return undefined(term, "a power whose exponent varies needs a positive base");
  }

  /// y is the term's value.
  void pass_back(const Term& term, Index i, const S& y, const Cell& slope) {
    using std::sin;
    const S &a = operand(term, 0, i).number, &b = operand(term, 1, i).number;
    const auto to = [&](std::size_t k, const S& local) { pass(term, k, i, slope, {local}); };
    // clang-format off
    switch (term.op) {
      case Operator::negate: return to(0, S(-1));
      case Operator::add: to(0, S(1)); return to(1, S(1));
      case Operator::subtract: to(0, S(1)); return to(1, S(-1));
      case Operator::multiply: to(0, b); return to(1, a);
      case Operator::divide: to(0, 1 / b); return to(1, -y / b);
      case Operator::power:
        if (terms_[term.in[1]].varies) pass(term, 1, i, slope, by_exponent(term, a, b, y));
        return pass(term, 0, i, slope, by_base(term, a, b));
      case Operator::sqrt:
        if (y != 0) return to(0, 1 / (2 * y));
        return pass(term, 0, i, slope, undefined(term, "a root has no finite slope at 0"));
      case Operator::abs: return to(0, sign_of(a));
      case Operator::exp: return to(0, y);
      case Operator::log: return to(0, 1 / a);
      case Operator::cos: return to(0, abs(a) > kLargestAngle ? y : S(-sin(a)));
      case Operator::where: return to(a != 0 ? 1 : 2, S(1));
      case Operator::min:
      case Operator::max:
        if (plus_(a, -b) != 0) return to(y == a ? 0 : 1, S(1));
        to(0, S(0.5)); return to(1, S(0.5));
      case Operator::sum:
      case Operator::norm:
        for (Index j = 0; j < dimension_; ++j) {
          const S& entry = operand(term, 0, j).number;
          pass(term, 0, j, slope, {term.op == Operator::sum ? S(1) : y == 0 ? y : S(entry / y)});
        }
        return;
      default: return;  // signs and conditions are flat
    }
    // clang-format on
  }

  static constexpr double kLargestAngle = std::numeric_limits<double>::max();

  std::shared_ptr<const formula::Objective> objective_;
  const std::vector<Term>& terms_;
  Index dimension_;
  CancellingSum<S> plus_;
  mutable std::vector<std::vector<Cell>> values_;  ///< at the latest x
  std::vector<std::vector<Cell>> slopes_;
};

}  // namespace truestep::reference
