#include "honest_expressions.h"

#include <algorithm>
#include <map>

#include "truestep/rules/formula/specialization.h"

namespace truestep::testing {

using formula::Operator;

namespace {

bool is_a_sum(const Value* value) {
  return value->op == Operator::add || value->op == Operator::subtract;
}

/// min and max pass a NaN on, as PyTorch's do.
double greater(double a, double b) { return std::isnan(a) || a > b ? a : b; }
double lesser(double a, double b) { return -greater(-a, -b); }

double exactly(Operator op, double a, double b, double c) {
  // clang-format off
  switch (op) {
    case Operator::negate: return -a;
    case Operator::add: return a + b;
    case Operator::subtract: return a - b;
    case Operator::multiply: case Operator::both: return a * b;
    case Operator::divide: return a / b;
    case Operator::power: return std::pow(a, b);
    case Operator::less: return a < b ? 1 : 0;
    case Operator::at_most: return a <= b ? 1 : 0;
    case Operator::greater: return a > b ? 1 : 0;
    case Operator::at_least: return a >= b ? 1 : 0;
    case Operator::equal: return a == b ? 1 : 0;
    case Operator::unequal: return a != b ? 1 : 0;
    case Operator::either: case Operator::max: return greater(a, b);
    case Operator::invert: return 1 - a;
    case Operator::sqrt: return std::sqrt(a);
    case Operator::abs: return std::abs(a);
    case Operator::sign: return a > 0 ? 1 : a < 0 ? -1 : a;
    case Operator::exp: return std::exp(a);
    case Operator::log: return std::log(a);
    case Operator::cos: return std::cos(a);
    case Operator::mod: return b == 0 ? a : std::fmod(std::fmod(a, b) + b, b);
    case Operator::min: return lesser(a, b);
    case Operator::clamp: return lesser(greater(a, b), c);
    case Operator::where: return a != 0 ? b : c;
    default: throw std::logic_error("this is no function of its operands");
  }
  // clang-format on
}

double sum_in_any_order(Machine& machine, std::vector<Term> terms) {
  if (terms.empty()) return 0;
  const bool is_in_turn = machine.dice.coin();
  while (terms.size() > 1) {
    for (std::size_t k = 1; k <= 2 && !is_in_turn; ++k)
      std::swap(terms[machine.dice.below(terms.size() - k + 1)], terms[terms.size() - k]);
    terms.end()[-2] = {machine.sum({terms.end()[-2], terms.back()})};
    terms.pop_back();
  }
  return machine.value(terms[0]);
}

}  // namespace

HonestExpressions::HonestExpressions(const Machine& given, bool wide_scalars,
                                     std::vector<formula::Grid> grids, Format storage)
    : machine(given),
      grids_(std::move(grids)),
      storage_(storage),
      scalars_in_double_(machine.dice.coin() || wide_scalars) {
  for (std::size_t j = 0; j < grids_.size(); ++j) {
    for (std::size_t i = 0; i < grids_[j].size; ++i) places_.emplace_back(j, i);
  }
}

Value* HonestExpressions::given(Numbers numbers, formula::Extent extent) {
  return &values_.emplace_back(
      Value{.op = Operator::name, .extent = extent, .numbers = std::move(numbers)});
}

Value* HonestExpressions::number(double value) {
  return &values_.emplace_back(
      Value{.numbers = Numbers(places_.size(), scalars_in_double_ ? value : machine.spill(value))});
}

Value* HonestExpressions::apply(Operator op, std::vector<Value*> operands, formula::Span span) {
  if (op == Operator::mean && operands[0]->is_uniform()) return operands[0];
  if (op == Operator::norm) {
    return apply(Operator::sqrt, {apply(Operator::sum, {square(operands[0])}, span)});
  }
  if (op == Operator::power && operands[1]->op == Operator::number && operands[1]->numbers[0] == 2)
    return square(operands[0]);
  Value value{op, std::move(operands), span};
  for (const Value* operand : value.in) value.extent |= operand->extent;
  if (op == Operator::sum || op == Operator::mean)
    value.extent = formula::reduced(value.extent, span) | formula::kGlobal;
  if (op >= Operator::size) {
    const int index =
        op == Operator::axis_size ? static_cast<int>(evaluated(value.in[1]).at(0)) : value.extent;
    for (const auto& [j, i] : places_)
      value.numbers.push_back(formula::measure(op, span, index, {grids_[j], storage_}));
    value.extent = formula::kUniform;
  }
  return &values_.emplace_back(std::move(value));
}

Value* HonestExpressions::square(Value* base) {
  Value* const computed = base->is_uniform() ? base : given(numbers_of(base), base->extent);
  return apply(Operator::multiply, {computed, computed});
}

template <class Work>
HonestExpressions::Numbers HonestExpressions::each(const Work& work) {
  machine.dice = Dice(machine.dice.bits());
  Numbers numbers(places_.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    Machine own = machine;
    numbers[i] = work(own, i);
  }
  return numbers;
}

std::vector<double> HonestExpressions::numbers_of(Value* value) {
  Numbers numbers = evaluated(value);
  if (value->is_uniform())
    std::ranges::transform(numbers, numbers.begin(), [&](double a) { return machine.spill(a); });
  return numbers;
}

const HonestExpressions::Numbers& HonestExpressions::evaluated(Value* value) {
  if (!value->numbers.empty() || places_.empty()) return value->numbers;
  const Operator op = value->op;
  if (value->is_uniform()) return value->numbers = scalar(value);
  if (op == Operator::sum || op == Operator::mean) return value->numbers = reduction(value);
  if (op > Operator::divide) return value->numbers = function(value);
  std::vector<Product> terms;
  Value* const form = other_form_of_average(value);
  if (is_a_sum(form)) {
    add_terms(form->in[0], false, terms);
    add_terms(form->in[1], form->op == Operator::subtract, terms);
  } else {
    add_factors(form->in[0], false, terms.emplace_back(Product{op == Operator::negate, {}}));
    if (op != Operator::negate) add_factors(form->in[1], op == Operator::divide, terms[0]);
  }
  return value->numbers = sum(terms);
}

HonestExpressions::Numbers HonestExpressions::scalar(Value* value) {
  std::array<const Numbers*, 3> in{};
  for (std::size_t k = 0; k < 3; ++k)
    in.at(k) = &evaluated(value->in[std::min(k, value->in.size() - 1)]);
  return each([&](const Machine& m, std::size_t i) {
    const double result = exactly(value->op, (*in[0])[i], (*in[1])[i], (*in[2])[i]);
    return scalars_in_double_ ? result : m.spill(result);
  });
}

HonestExpressions::Numbers HonestExpressions::function(Value* value) {
  std::array<Numbers, 3> in;
  for (std::size_t k = 0; k < 3; ++k)
    in.at(k) = numbers_of(value->in[std::min(k, value->in.size() - 1)]);
  const Operator op = value->op;
  return each([&](Machine& m, std::size_t i) {
    const double a = in[0][i], b = in[1][i];
    if (op == Operator::sqrt) return m.root(a);
    if (op == Operator::power && m.dice.coin()) {
      if (value->in[1]->op == Operator::number && b == 3) return m.round(m.round(a * a) * a);
      if (a > 0) return m.round(std::exp(m.round(b * m.round(std::log(a)))));
    }
    return m.round(exactly(op, a, b, in[2][i]));
  });
}

HonestExpressions::Numbers HonestExpressions::reduction(Value* value) {
  const Numbers summed = numbers_of(value->in[0]);
  const auto group_of = [&](std::size_t k) {
    const auto [j, i] = places_[k];
    return std::pair(value->span == formula::Span::global ? 0 : j,
                     grids_[j].index(value->extent, i));
  };
  std::map<std::pair<std::size_t, std::size_t>, std::vector<Term>> groups;
  for (std::size_t k = 0; k < places_.size(); ++k) {
    if (grids_[places_[k].first].leads(value->in[0]->extent, places_[k].second))
      groups[group_of(k)].push_back({summed[k]});
  }
  std::map<std::pair<std::size_t, std::size_t>, double> results;
  for (const auto& [group, terms] : groups) {
    const double total = sum_in_any_order(machine, terms);
    const double count = machine.spill(static_cast<double>(terms.size()));
    results[group] = value->op == Operator::sum
                         ? total
                         : machine.value(machine.product(Factors().times(total).over(count)));
  }
  return each([&](const Machine& /*m*/, std::size_t k) { return results.at(group_of(k)); });
}

HonestExpressions::Numbers HonestExpressions::sum(const std::vector<Product>& terms) {
  std::map<Value*, Numbers> numbers;
  for (const Product& term : terms) {
    for (const auto& [factor, divides] : term.factors) numbers[factor] = numbers_of(factor);
  }
  return each([&](Machine& m, std::size_t i) {
    std::vector<Term> products;
    for (const Product& term : terms) {
      Factors all;
      for (const auto& [factor, divides] : term.factors) {
        const double number = numbers[factor][i];  // even an approximate unit divides by 1 exactly
        all = divides && number != 1 ? all.over(number) : all.times(number);
      }
      const Term product = m.product(all);
      products.push_back(term.is_negative ? -product : product);
    }
    return sum_in_any_order(m, products);
  });
}

void HonestExpressions::add_factors(Value* value, bool divides, Product& product) {
  const Operator op = value->op;
  const bool opens =
      (op == Operator::negate || op == Operator::multiply || op == Operator::divide) &&
      product.factors.size() < 6 && !machine.dice.one_in(3);
  if (opens) {
    product.is_negative ^= op == Operator::negate;
    add_factors(value->in[0], divides, product);
    if (op != Operator::negate)
      add_factors(value->in[1], divides != (op == Operator::divide), product);
  } else if (op == Operator::sqrt && value->in[0]->op == Operator::divide &&
             value->in[0]->in[1]->is_uniform() && machine.dice.coin()) {
    product.factors.emplace_back(apply(Operator::sqrt, {value->in[0]->in[0]}), divides);
    product.factors.emplace_back(apply(Operator::sqrt, {value->in[0]->in[1]}), !divides);
  } else {
    product.factors.emplace_back(value, divides);
  }
}

void HonestExpressions::add_terms(Value* value, bool is_negative, std::vector<Product>& terms) {
  if (is_a_sum(value) && !value->is_uniform() && !machine.dice.one_in(3)) {
    add_terms(value->in[0], is_negative, terms);
    add_terms(value->in[1], is_negative != (value->op == Operator::subtract), terms);
  } else {
    add_factors(value, false, terms.emplace_back(Product{is_negative, {}}));
  }
}

// b * s + (1 - b) * z, as s + (1 - b) * (z - s) or, with narrow scalars, as z + b * (s - z).
Value* HonestExpressions::other_form_of_average(Value* value) {
  if (value->op != Operator::add || value->in[0]->op != Operator::multiply ||
      value->in[1]->op != Operator::multiply)
    return value;
  Value *const beta = value->in[0]->in[0], *const old = value->in[0]->in[1];
  Value *const rest = value->in[1]->in[0], *const fresh = value->in[1]->in[1];
  const bool is_an_average = beta->is_uniform() && old->op == Operator::name &&
                             rest->op == Operator::subtract && rest->in[0]->is_one() &&
                             rest->in[1] == beta;
  if (!is_an_average || machine.dice.coin()) return value;
  const auto between = [&](Value* from, Value* weight, Value* to) {
    Value* const gap = apply(Operator::subtract, {to, from});
    return apply(Operator::add,
                 {from, apply(Operator::multiply, {weight, given(numbers_of(gap), gap->extent)})});
  };
  Value* const z = given(numbers_of(fresh), fresh->extent);
  return scalars_in_double_ || machine.dice.coin() ? between(old, rest, z) : between(z, beta, old);
}

void HonestExpressions::multiply_out(const Product& product, std::vector<Product>& terms) {
  const auto has_x = [](const auto& factor) { return factor.first->is_x && !factor.second; };
  const bool is_x_shrunk =
      product.factors.size() == 2 && std::ranges::any_of(product.factors, has_x);
  const auto opened = std::ranges::find_if(product.factors, [&](const auto& factor) {
    const auto [value, divides] = factor;
    if (!is_a_sum(value) || divides || value->is_named) return false;
    return !value->is_uniform() || (is_x_shrunk && value->in[0]->is_one());
  });
  if (opened == product.factors.end() || machine.dice.coin()) return terms.push_back(product);
  const Value* const inner = opened->first;
  for (std::size_t k = 0; k < 2; ++k) {
    Product& part = terms.emplace_back(product);
    part.factors[opened - product.factors.begin()].first = inner->in[k];
    part.is_negative ^= k == 1 && inner->op == Operator::subtract;
  }
}

std::vector<double> HonestExpressions::new_parameter(Value* value) {
  if (!is_a_sum(value) || other_form_of_average(value) != value) return numbers_of(value);
  std::vector<Product> written, terms;
  add_terms(value->in[0], false, written);
  add_terms(value->in[1], value->op == Operator::subtract, written);
  for (const Product& product : written) multiply_out(product, terms);
  return sum(terms);
}

}  // namespace truestep::testing
