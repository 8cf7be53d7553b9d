#include <algorithm>

#include "truestep/rules/formula/syntax.h"
#include "truestep/rules/text.h"

namespace truestep::formula {
namespace {

enum class Binding : std::uint8_t {
  either,
  both,
  invert,
  comparison,
  sum,
  product,
  negation,
  power,
  atom
};

struct Notation {
  Operator op;
  Binding binding;
  std::string_view sign;
};

constexpr auto kNotations =
    std::to_array<Notation>({{Operator::either, Binding::either, " or "},
                             {Operator::both, Binding::both, " and "},
                             {Operator::invert, Binding::invert, "not "},
                             {Operator::less, Binding::comparison, " < "},
                             {Operator::at_most, Binding::comparison, " <= "},
                             {Operator::greater, Binding::comparison, " > "},
                             {Operator::at_least, Binding::comparison, " >= "},
                             {Operator::equal, Binding::comparison, " == "},
                             {Operator::unequal, Binding::comparison, " != "},
                             {Operator::add, Binding::sum, " + "},
                             {Operator::subtract, Binding::sum, " - "},
                             {Operator::multiply, Binding::product, " * "},
                             {Operator::divide, Binding::product, " / "},
                             {Operator::negate, Binding::negation, "-"},
                             {Operator::power, Binding::power, "^"}});

Notation notation_of(Operator op) {
  const auto* const found = std::ranges::find(kNotations, op, &Notation::op);
  return found == kNotations.end() ? Notation{op, Binding::atom, ""} : *found;
}

std::string within(const Expression& part, Binding context, bool binds_tighter) {
  const Binding own = notation_of(part.op).binding;
  const bool is_bare = own > context || (own == context && !binds_tighter);
  return is_bare ? to_string(part) : "(" + to_string(part) + ")";
}

}  // namespace

std::string to_string(const Expression& expression) {
  if (expression.op == Operator::number) return expression.number.text();
  if (expression.op == Operator::name) return expression.name;
  const auto [op, binding, sign] = notation_of(expression.op);
  const std::vector<Expression>& parts = expression.operands;
  if (binding == Binding::atom) {
    const auto function = std::ranges::find_if(all_functions(), [&](const Function& one) {
      return one.op == expression.op && one.span == expression.span;
    });
    std::vector<std::string> arguments;
    arguments.reserve(parts.size());
    for (const Expression& part : parts) arguments.push_back(to_string(part));
    return std::string(function->name) + "(" + join(arguments, ", ") + ")";
  }
  if (parts.size() == 1) return std::string(sign) + within(parts[0], binding, false);
  const bool groups_left = binding != Binding::power && binding != Binding::comparison;
  return within(parts[0], binding, !groups_left) + std::string(sign) +
         within(parts[1], binding, true);
}

std::string to_string(const Statement& statement) {
  return statement.name + " = " + to_string(statement.value);
}

}  // namespace truestep::formula
